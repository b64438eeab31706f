# These call no MPI, so the fuzzers can drive them.
reader_sources = files(
  'arrange.c',
  'grid.c',
  'pattern.c',
  'read_cells.c',
  'read_dblife.c',
  'read_life.c',
  'read_macrocell.c',
  'read_mcell.c',
  'read_pbm.c',
  'read_rle.c',
  'reader.c',
  'recognise.c',
  'rle_header.c',
  'source.c',
  'xlife.c',
)

io_sources = reader_sources + files(
  # Reading
  'input.c', 'load.c', 'pipe.c', 'relay.c', 'stream.c',

  # Writing
  'checkpoint.c', 'chunk.c', 'claim.c', 'identity.c', 'output.c', 'raster.c', 'replace.c', 'sibling.c',
  'snapshot.c', 'snapshot_header.c', 'stats.c', 'stats_text.c',
  'write_cells.c', 'write_png.c', 'write_rle.c',
)
