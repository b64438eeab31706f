#include "base/marker.h"

#ifdef LIKWID_PERFMON
#include <likwid.h>
#include <stdlib.h>

// halolife-bench profile and users' scripts look for these names.
static const char *const region_names[MARKER_COUNT] = {
    [MARKER_INTERIOR] = "interior",     [MARKER_EDGES] = "edges", [MARKER_HALO_WAIT] = "halo_wait",
    [MARKER_CLOCK_WAIT] = "clock_wait", [MARKER_IO] = "io",
};

// Unless likwid-perfctr -m has set this variable, likwid would print a warning. Its other calls
// return at once when it hasn't been started.
void marker_init(void)
{
    if (!getenv("LIKWID_FILEPATH")) return;
    likwid_markerInit();
    marker_register_thread();
}

void marker_register_thread(void)
{
    for (int region = 0; region < MARKER_COUNT; region++)
        likwid_markerRegisterRegion(region_names[region]);
}

void marker_start(marker_region region)
{
    likwid_markerStartRegion(region_names[region]);
}

void marker_stop(marker_region region)
{
    likwid_markerStopRegion(region_names[region]);
}

void marker_close(void)
{
    likwid_markerClose();
}
#endif
