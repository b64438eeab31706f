# One Criterion program per name, from test_NAME.c. tests/test_units.py runs them all.
unit_tests = [
  # Base
  'duration', 'number',

  # Engine
  'board', 'choice', 'digest', 'kernels', 'life_api', 'partition', 'policy', 'tiles',

  # Time sync
  'sync',

  # Reading
  'arrange',
  'pattern',
  'rule',

  # Writing
  'snapshot_header',
]
unit_tests += has_cosim ? ['table', 'units'] : []
more_sources = {'table': table_sources, 'tiles': '../skipping/random_choice.c', 'units': units_sources}
check_board = static_library('check_board', 'check_board.c', dependencies: [engine_dep, criterion])
foreach name : unit_tests + ['opencl']
  sources = ['test_' + name + '.c', more_sources.get(name, [])]
  program = executable('test_' + name, sources, link_with: [kernel_check, check_board],
                       dependencies: [io_dep, criterion])
  if name != 'opencl'  # which needs a device
    test(name, alone, args: program, suite: 'unit', timeout: 300)
  endif
endforeach
