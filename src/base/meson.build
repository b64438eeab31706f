base_sources = files('error.c', 'placement.c')
