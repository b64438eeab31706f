# One Criterion program per name, from test_NAME.c. tests/test_units.py runs them all.
unit_tests = [
  # Base
  'number',

  # Engine
  'board', 'kernels', 'life_api', 'policy',

  # Time sync
  'sync',

  # Reading
  'arrange',
  'pattern',
  'rule',

  # Writing
  'snapshot_header',
]
foreach name : unit_tests
  program = executable('test_' + name, 'test_' + name + '.c', link_with: kernel_check,
                       dependencies: [io_dep, criterion])
  test(name, alone, args: program, suite: 'unit', timeout: 300)
endforeach
