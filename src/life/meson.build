life_sources = files(
  'advance.c', 'api.c', 'board.c', 'cells.c', 'describe.c', 'device.c', 'digest.c', 'engine.c',
  'foresee.c', 'halo.c', 'leg.c', 'partition.c', 'plan.c', 'plan_device.c', 'rule.c', 'soup.c',
  'balance/balance.c', 'balance/divide.c', 'balance/move.c', 'balance/policy.c', 'balance/ship.c',
  'dense/backend.c', 'dense/edges.c', 'dense/layout.c', 'dense/strip.c', 'dense/sweep.c',
  'verify/patch.c', 'verify/verify.c', 'verify/windows.c',
)
