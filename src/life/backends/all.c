#include "life/backends/adaptive/adaptive.h"
#include "life/backends/dense/dense.h"
#include "life/backends/opencl/shape.h"
#include "life/backends/tiled/tiled.h"

backend_set backends_of_build(void)
{
    return (backend_set){&backend_dense, &backend_tiled, &backend_adaptive, &backend_opencl};
}
