opencl_absent = files('absent.c', 'shape.c')
opencl_sources = opencl_absent
if not has_opencl
  subdir_done()
endif

# The driver compiles these at run time, so the program holds them as strings.
texts = configuration_data()
foreach name, path : {'FIELD': 'field.cl', 'GATES': 'gates.cl', 'PASS': 'pass.cl', 'ROWS': 'rows.cl'}
  texts.set_quoted('SOURCE_' + name, import('fs').read(path).replace('\\', '\\\\').replace('\n', '\\n'))
endforeach
configure_file(output: 'sources.h', configuration: texts)

opencl_sources = files('backend.c', 'compile.c', 'driver.c', 'field.c', 'session.c', 'shape.c',
                       'source.c', 'step.c', 'survey.c', 'trial.c', 'staging.c')
