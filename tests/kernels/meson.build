test('kernels', executable('check', 'check.c', dependencies: kernels_dep))
