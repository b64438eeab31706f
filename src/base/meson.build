base_sources = files('directory.c', 'error.c', 'marker.c', 'memory.c', 'placement.c', 'ranks.c',
                     'size.c', 'version.c', 'wait.c')
