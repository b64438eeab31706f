// From the .cl files to a session's kernels.
#pragma once

#include "life/opencl/session.h"

// For a rule and the session's shape. The session keeps a failure.
bool compile_kernels(device_session *session, life_rule rule);
