io_sources = files(
  'checkpoint.c', 'input.c', 'load.c', 'output.c', 'picture.c', 'raster.c', 'snapshot.c', 'stats.c',
  'stats_text.c', 'stream.c', 'view.c',
)
