alone = find_program('support/alone.sh')
subdir('kernels')
subdir('base')
subdir('formats/fuzz')
subdir('life/balance')
subdir('life/backends/adaptive')
subdir('life/backends/opencl')
subdir('sync')
subdir('packaging')

# No Criterion program runs under ThreadSanitizer.
if not criterion.found() or get_option('b_sanitize') == 'thread'
  subdir_done()
endif

# Each Criterion program, with any sources that it needs besides the libraries.
# FOLDER/test_NAME.c becomes tests/test_NAME in the build directory, where pytest looks for it.
unit_tests = {
  'kernels/test_circuits.c': [],
  'kernels/test_kernels.c': [],
  'base/test_duration.c': [],
  'base/test_number.c': [],
  'base/test_wall.c': [],
  'formats/test_arrange.c': [],
  'formats/test_pattern.c': [],
  'formats/test_snapshot_header.c': [],
  'life/test_board.c': [],
  'life/test_digest.c': [],
  'life/test_life_api.c': [],
  'life/test_partition.c': [],
  'kernels/test_rule.c': [],
  'life/plan/test_plan.c': [],
  'life/balance/test_policy.c': [],
  'life/backends/adaptive/test_choice.c': [],
  'life/backends/opencl/test_opencl.c': [],
  'life/backends/tiled/test_tiles.c': ['life/backends/adaptive/random_choice.c'],
  'solo/test_solo.c': solo_sources,
  'sync/test_sync.c': [],
  'timeline/test_lane.c': [],
}
if has_cosim
  unit_tests += {'fmi/test_units.c': units_sources, 'cosim/test_table.c': table_sources}
endif

check_board = static_library('check_board', 'support/check_board.c',
                             dependencies: [engine_dep, criterion])
known_circuits = declare_dependency(sources: 'support/known_circuits.c',
                                    link_args: '-Wl,--wrap=circuits_find')
foreach source, more_sources : unit_tests
  name = import('fs').stem(source)
  many_boards = name in ['test_board', 'test_tiles'] ? known_circuits : []
  program = executable(name, source, more_sources, link_with: [kernel_check, check_board],
                       dependencies: [io_dep, criterion, many_boards],
                       override_options: cold_code)
  if name != 'test_opencl'  # which needs a device
    test(name.substring(5), alone, args: program, suite: 'unit', timeout: 300)
  endif
endforeach
