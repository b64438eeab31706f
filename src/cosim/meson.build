table_sources = files('table.c', 'table_cells.c', 'table_read.c')
cosim_sources = table_sources + files(
  'bundle.c', 'conduct.c', 'connections.c', 'crew.c', 'csv.c', 'initialise.c', 'keys.c', 'links.c',
  'order.c', 'pool.c', 'recorded.c', 'recorder.c', 'scenario.c', 'source.c', 'starts.c', 'system.c',
  'tasks.c', 'timing.c', 'unit.c', 'values.c', 'variables.c',
)
