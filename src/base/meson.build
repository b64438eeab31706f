base_sources = files('agree.c', 'directory.c', 'duration.c', 'error.c', 'marker.c', 'memory.c',
                     'nearest.c', 'number.c', 'pages.c', 'placement.c', 'ranks.c', 'spin.c',
                     'threads.c', 'version.c', 'wait.c')
