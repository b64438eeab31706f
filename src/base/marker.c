#include "base/marker.h"

#ifdef LIKWID_PERFMON
#include "base/placement.h"

#include <likwid.h>
#include <stdbool.h>
#include <stdlib.h>

// halolife-bench profile and users' scripts look for these names.
static const char *const region_names[MARKER_COUNT] = {
    [MARKER_INTERIOR] = "interior",     [MARKER_EDGES] = "edges", [MARKER_HALO_WAIT] = "halo_wait",
    [MARKER_CLOCK_WAIT] = "clock_wait", [MARKER_IO] = "io",
};

// Only likwid-perfctr -m sets this.
static bool measured(void)
{
    return getenv("LIKWID_FILEPATH") != NULL;
}

// Started without -m, likwid would print a warning. Unstarted, its other calls return at once.
void marker_init(void)
{
    if (!measured()) return;
    likwid_markerInit();
    marker_register_thread();
}

void marker_register_thread(void)
{
    if (!measured()) return;
    placement_pin_thread(); // the counters are those of the thread's CPU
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
