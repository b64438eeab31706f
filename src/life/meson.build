life_sources = files(
  'advance.c', 'api.c', 'backend.c', 'board.c', 'cells.c', 'describe.c', 'device.c', 'digest.c',
  'engine.c', 'foresee.c', 'gather.c', 'halo.c', 'leg.c', 'live.c', 'partition.c', 'plan.c',
  'plan_device.c', 'plan_tiles.c', 'rule.c', 'soup.c',
  'balance/balance.c', 'balance/divide.c', 'balance/move.c', 'balance/policy.c', 'balance/ship.c',
  'dense/backend.c', 'dense/edges.c', 'dense/layout.c', 'dense/strip.c', 'dense/sweep.c',
  'repeat/copy.c', 'repeat/runs.c', 'repeat/watch.c',
  'skipping/backend.c', 'skipping/change.c', 'skipping/choice.c', 'skipping/probe.c',
  'skipping/step.c',
  'tiled/brief.c', 'tiled/field.c', 'tiled/near.c', 'tiled/pass.c', 'tiled/rows.c', 'tiled/set.c',
  'tiled/strip.c', 'tiled/wake.c',
  'verify/blocks.c', 'verify/patch.c', 'verify/verify.c', 'verify/windows.c',
)
