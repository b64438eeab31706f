base_sources = files('agree.c', 'directory.c', 'error.c', 'marker.c', 'memory.c', 'pages.c',
                     'placement.c', 'ranks.c', 'size.c', 'version.c', 'wait.c')
