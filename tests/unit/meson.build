# One Criterion program per name, from test_NAME.c. tests/test_units.py runs them all.
unit_tests = [
  # Engine
  'board', 'life_api',

  # Time sync

  # Reading
  'arrange',
  'pattern',
  'rule',

  # Writing
  'snapshot_header',
]
foreach name : unit_tests
  test(name, executable('test_' + name, 'test_' + name + '.c', dependencies: [io_dep, criterion]),
       timeout: 300)
endforeach
