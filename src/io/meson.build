io_sources = files(
  'checkpoint.c', 'chunk.c', 'input.c', 'load.c', 'output.c', 'raster.c', 'relay.c', 'snapshot.c',
  'stats.c', 'stats_text.c', 'stream.c', 'write_cells.c', 'write_png.c', 'write_rle.c',
)
