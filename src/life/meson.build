life_sources = files(
  'digest.c',
)
