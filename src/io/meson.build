io_sources = files(
  # Reading

  # Writing
  'chunk.c', 'gather.c', 'output.c', 'replace.c', 'snapshot.c', 'snapshot_header.c',
  'write_cells.c', 'write_png.c', 'write_rle.c',
)
