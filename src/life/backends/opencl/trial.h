// A driver compiles the kernels where no test has seen it. So they first advance a small soup under
// the run's rule, which must come out as the reference has it. Some drivers also finish compiling
// only then.
#pragma once

#include "life/backends/opencl/session.h"

// The session keeps a failure.
bool trial_run(device_session *session, const backend_spec *spec, device_buffer staging,
               device_buffer tally);
