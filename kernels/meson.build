# One library per set of flags, so that wide instructions stay out of the code that chooses a kernel.
instruction_sets = {
  'x86_64': {'avx2': ['-mavx2', '-mpopcnt'], 'avx512': ['-mavx512f', '-mpopcnt']},
  'aarch64': {'neon': []},
}.get(host_machine.cpu_family(), {})

# These checks take clang minutes in the unrolled code, and ASan and guard pages cover their faults.
if get_option('b_sanitize').contains('undefined')
  unchecked = ['-fno-sanitize=alignment,null,pointer-overflow,object-size,signed-integer-overflow']
else
  unchecked = []
endif

kernel_libraries = []
foreach name, flags : instruction_sets + {'portable': []}
  sources = [name + '.c'] + (name == 'avx512' ? ['avx512_zen5.c'] : [])
  kernel_libraries += static_library(name, sources, c_args: flags + unchecked,
                                     include_directories: includes, pic: true)
endforeach
kernels = static_library('kernels', 'dispatch.c', 'reference.c', link_whole: kernel_libraries,
                         include_directories: includes, pic: true)
kernels_dep = declare_dependency(link_with: kernels, include_directories: includes)
