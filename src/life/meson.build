life_sources = files(
  'advance.c', 'api.c', 'board.c', 'cells.c', 'digest.c', 'halo.c', 'layout.c', 'patch.c', 'plan.c',
  'rule.c', 'soup.c', 'strip.c', 'sweep.c', 'verify.c',
)
