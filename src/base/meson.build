base_sources = files('directory.c', 'error.c', 'memory.c', 'marker.c', 'placement.c')
