fmi_sources = files('archive.c', 'binary.c', 'description.c', 'instance.c', 'log.c', 'parse.c',
                    'scratch.c')
