life_sources = files(
  'digest.c',
  'rule.c',
)
