kernel_check = static_library('kernel_check', 'check.c', 'check_batch.c', 'check_tiles.c',
                              dependencies: kernels_dep)
check = executable('check', 'main.c', '../../src/base/error.c', link_with: kernel_check,
                   dependencies: kernels_dep)
test('kernels', check, suite: 'plain', timeout: 300)
executable('forms', 'forms.c', dependencies: kernels_dep)
executable('sandbox', 'sandbox.c')
