#include "base/marker.h"

#ifdef LIKWID_PERFMON
#include <likwid.h>
#include <omp.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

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

int marker_cpu(int index)
{
    const char *list = measured() ? getenv("LIKWID_THREADS") : NULL;
    for (; list && index > 0; index--) {
        list = strchr(list, ',');
        if (list) list++;
    }
    return list ? (int)strtol(list, NULL, 10) : -1;
}

// Started without -m, likwid would print a warning. Unstarted, its other calls return at once.
void marker_init(void)
{
    if (!measured()) return;
    likwid_markerInit();
#pragma omp parallel // so that the threads are in place before they first touch the board
    marker_register_thread();
}

// likwid deals out its CPUs as threads are created, and MPI's own threads come first. Two of ours
// would then share a CPU, and so its counters.
void marker_register_thread(void)
{
    int cpu = marker_cpu(omp_get_thread_num());
    if (cpu < 0) return;
    likwid_pinThread(cpu);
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
