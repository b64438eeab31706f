life_sources = files(
  'advance.c', 'api.c', 'backend.c', 'board.c', 'cells.c', 'describe.c', 'device.c', 'digest.c',
  'engine.c', 'epoch.c', 'foresee.c', 'gather.c', 'halo.c', 'live.c', 'partition.c', 'plan.c',
  'plan_device.c', 'plan_tiles.c', 'soup.c',
  'backends/adaptive/backend.c', 'backends/adaptive/change.c', 'backends/adaptive/choice.c',
  'backends/adaptive/probe.c', 'backends/adaptive/step.c',
  'backends/dense/backend.c', 'backends/dense/edges.c', 'backends/dense/layout.c',
  'backends/dense/strip.c', 'backends/dense/sweep.c',
  'backends/tiled/field.c', 'backends/tiled/near.c', 'backends/tiled/pass.c',
  'backends/tiled/rows.c', 'backends/tiled/set.c', 'backends/tiled/sparse_halo.c',
  'backends/tiled/strip.c', 'backends/tiled/wake.c',
  'balance/balance.c', 'balance/divide.c', 'balance/migrate.c', 'balance/move.c',
  'balance/policy.c',
)
