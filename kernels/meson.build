# One library per set of flags, so that wide instructions stay out of the code that chooses a kernel.
instruction_sets = {'portable': []}
if host_machine.cpu_family() == 'x86_64'
  instruction_sets += {'avx2': ['-mavx2', '-mpopcnt'], 'avx512': ['-mavx512f', '-mpopcnt']}
endif

# These checks take clang minutes in the unrolled code, and ASan and guard pages cover their faults.
if get_option('b_sanitize').contains('undefined')
  unchecked = ['-fno-sanitize=alignment,null,pointer-overflow,object-size,signed-integer-overflow']
else
  unchecked = []
endif

kernel_libraries = []
foreach name, flags : instruction_sets
  kernel_libraries += static_library(name, name + '.c', c_args: flags + unchecked,
                                     include_directories: includes, pic: true)
endforeach

rule_sources = files('rule/name.c', 'rule/notation.c', 'rule/parse.c', 'rule/rule.c', 'rule/table.c')
circuit_sources = files('circuit/build.c', 'circuit/circuit.c', 'circuit/find.c', 'circuit/match.c',
                        'circuit/netlist.c', 'circuit/problem.c', 'circuit/search.c')
code_sources = files('code/arm.c', 'code/assemble.c', 'code/flow.c', 'code/schedule.c', 'code/x86.c')
kernels = static_library('kernels', 'batch.c', 'dispatch.c', 'program.c', 'reference.c', 'trial.c',
                         rule_sources, circuit_sources, code_sources, link_whole: kernel_libraries,
                         include_directories: includes, pic: true)
kernels_dep = declare_dependency(link_with: kernels, include_directories: includes)
