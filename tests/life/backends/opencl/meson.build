executable('library', 'library.c', '../../balance/random_policy.c', dependencies: engine_dep)
executable('progress', 'progress.c', dependencies: engine_dep)
if cc.has_header('CL/cl_layer.h', args: '-DCL_TARGET_OPENCL_VERSION=300')
  shared_module('layer', 'layer.c', name_prefix: '')
endif
