// From the .cl files to a session's kernels.
#pragma once

#include "life/backends/opencl/session.h"

// With `ptx`, the gates are NVIDIA's own instruction. The session keeps a failure.
bool compile_kernels(device_session *session, const backend_spec *spec, bool ptx);
