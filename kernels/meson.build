# One library per set of flags, so that wide instructions stay out of the code that chooses a kernel.
instruction_sets = {
  'x86_64': {'avx2': ['-mavx2', '-mpopcnt'], 'avx512': ['-mavx512f', '-mpopcnt']},
  'aarch64': {'neon': []},
}.get(host_machine.cpu_family(), {})

# LLVM 14 copies one jump of chosen_gates.h into all the cases of the one before, and mixes up their
# registers. That gives wrong cells, which circuit-check finds. Link-time code would lose the flag.
no_copied_jumps = ['-mllvm', '-disable-early-taildup', '-fno-lto']
if cc.get_define('__clang__') == ''
  no_copied_jumps = []
endif

# These checks take clang minutes in the unrolled code, and ASan and guard pages cover their faults.
if get_option('b_sanitize').contains('undefined')
  unchecked = ['-fno-sanitize=alignment,null,pointer-overflow,object-size,signed-integer-overflow']
else
  unchecked = []
endif

kernel_libraries = []
foreach name, flags : instruction_sets + {'portable': []}
  kernel_libraries += static_library(name, name + '.c',
                                     c_args: flags + unchecked + no_copied_jumps,
                                     include_directories: includes, pic: true)
endforeach
if 'avx512' in instruction_sets
  # Sanitizers would take minutes over this unrolled code. Its rows are mapped memory, which they
  # don't watch, and tests/kernels/check.c puts guard pages around them.
  kernel_libraries += static_library('avx512_steps', 'avx512_step.c', 'avx512_zen5.c',
                                     c_args: [instruction_sets['avx512'], no_copied_jumps],
                                     override_options: 'b_sanitize=none',
                                     include_directories: includes, pic: true)
endif
rule_sources = files('rule.c', 'rule_name.c', 'rule_notation.c', 'rule_parse.c', 'table.c')
kernels = static_library('kernels', 'dispatch.c', 'reference.c', rule_sources, 'circuit/build.c', 'circuit/circuit.c', 'circuit/find.c', 'circuit/match.c', 'circuit/netlist.c', 'circuit/problem.c', 'circuit/search.c', link_whole: kernel_libraries,
                         include_directories: includes, pic: true)
kernels_dep = declare_dependency(link_with: kernels, include_directories: includes)
