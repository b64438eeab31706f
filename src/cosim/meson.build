cosim_sources = files('bundle.c', 'conduct.c', 'crew.c', 'csv.c', 'initialise.c', 'links.c', 'pool.c',
                      'recorder.c', 'scenario.c', 'system.c', 'unit.c', 'values.c', 'variables.c')
