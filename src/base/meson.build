base_sources = files('error.c', 'marker.c', 'placement.c')
