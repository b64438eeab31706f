life_sources = files(
  'advance.c', 'api.c', 'board.c', 'cells.c', 'describe.c', 'device_choose.c', 'digest.c', 'edge.c',
  'epoch.c', 'gather.c', 'halo.c', 'kernel_choose.c', 'live.c', 'partition.c', 'row_digest.c', 'serial.c',
  'soup.c', 'survey.c',
  'backends/common.c',
  'backends/dense/backend.c', 'backends/dense/edges.c', 'backends/dense/layout.c',
  'backends/dense/strip.c', 'backends/dense/sweep.c',
  'balance/balance.c', 'balance/divide.c', 'balance/migrate.c', 'balance/move.c',
  'balance/policy.c',
  'plan/fit.c', 'plan/plan.c', 'plan/setup.c', 'plan/sparse.c',
)

# A simulation has none of these.
tiled_sources = files(
  'backends/all.c',
  'backends/adaptive/backend.c', 'backends/adaptive/choice.c',
  'backends/tiled/backend.c', 'backends/tiled/field.c', 'backends/tiled/memo.c', 'backends/tiled/near.c',
  'backends/tiled/pass.c', 'backends/tiled/probe.c', 'backends/tiled/rows.c',
  'backends/tiled/set.c', 'backends/tiled/sparse_halo.c', 'backends/tiled/wake.c',
)
