fmi_sources = files('archive.c', 'binary.c', 'description.c', 'instance.c', 'log.c', 'parse.c',
                    'scratch.c')
fmi_sources += files('parse_attributes.c', 'parse_structure.c', 'parse_types.c', 'parse_variables.c',
                     'units.c', 'units_name.c')
