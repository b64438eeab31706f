formats_sources = files(
  'arrange.c', 'grid.c', 'pattern.c', 'read_cells.c', 'read_dblife.c', 'read_life.c',
  'read_macrocell.c', 'read_mcell.c', 'read_pbm.c', 'read_rle.c', 'reader.c', 'recognise.c',
  'region.c', 'rle_header.c', 'snapshot_header.c', 'write_cells.c', 'write_png.c', 'write_rle.c',
)
