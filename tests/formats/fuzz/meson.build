# libFuzzer targets, which only clang can build. docs/development.md says how to run them.
# They compile the parsers anew, since the fuzzer steers by their coverage.
if cc.has_argument('-fsanitize=fuzzer-no-link')
  parsers = [formats_sources, rule_sources, files('../../../src/files/source.c')]
  fuzzed = static_library('fuzzed', parsers, c_args: '-fsanitize=fuzzer-no-link',
                          dependencies: [engine_dep, io_deps], build_by_default: false)
endif
foreach name : ['fuzz_pattern', 'fuzz_rule']
  if is_variable('fuzzed')
    executable(name, name + '.c', link_with: fuzzed, link_args: '-fsanitize=fuzzer',
               dependencies: [engine_dep, io_deps], build_by_default: false)
  else
    # So that clang-tidy finds their flags in a build by gcc.
    static_library(name, name + '.c', dependencies: [engine_dep, io_deps], build_by_default: false)
  endif
endforeach
