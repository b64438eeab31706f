// In place of the other files here, for a build without OpenCL's headers and for SimGrid.
#include "life/backends/opencl/shape.h"

#include "base/mpi/wait.h"

bool device_find_all(device_list *list, halolife_error *reason)
{
    list->count = 0;
    return error_invalid(reason, HALOLIFE_SIMULATED
                                     ? "is simulated, and so has no OpenCL device"
                                     : "has a halolife that was built without OpenCL's headers; "
                                       "install them, and build it again");
}

// No rank gets a device to open, but a dry run can plan for one.
const strip_backend backend_opencl = {.traits = opencl_traits};
