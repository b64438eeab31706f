table_sources = files('table.c', 'table_cells.c', 'table_read.c')
cosim_sources = table_sources + files(
  'bundle.c', 'master.c', 'connections.c', 'instances.c', 'csv_output.c', 'initialise.c', 'keys.c', 'links.c',
  'order.c',  'recorded.c', 'recorder.c', 'scenario.c', 'csv_input.c', 'starts.c', 'system.c',
  'tasks.c', 'timing.c', 'instance.c', 'values.c', 'variables.c',
)
