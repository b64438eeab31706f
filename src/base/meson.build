base_sources = files('error.c', 'memory.c', 'marker.c', 'placement.c')
