life_sources = files(
  'advance.c', 'api.c', 'board.c', 'cells.c', 'digest.c', 'halo.c', 'partition.c', 'plan.c',
  'rule.c', 'soup.c',
  'dense/backend.c', 'dense/edges.c', 'dense/layout.c', 'dense/strip.c', 'dense/sweep.c',
  'verify/patch.c', 'verify/verify.c', 'verify/windows.c',
)
