// From the rule's circuits and the .cl files to a session's kernels.
#pragma once

#include "life/backends/opencl/session.h"

// Also sets the depth of the session's passes. With `ptx`, the gates are NVIDIA's own instruction.
// The session keeps a failure.
bool compile_kernels(device_session *session, const backend_spec *spec, bool ptx);
