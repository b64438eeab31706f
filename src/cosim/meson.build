table_sources = files('table.c', 'table_cells.c', 'table_read.c')
cosim_sources = files('bundle.c', 'conduct.c', 'crew.c', 'csv.c', 'initialise.c', 'links.c', 'pool.c',
                      'recorder.c', 'scenario.c', 'system.c', 'unit.c', 'values.c', 'variables.c')
cosim_sources += table_sources
