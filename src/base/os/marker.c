#include "base/os/marker.h"

#ifdef LIKWID_PERFMON
#include "base/os/cpus.h"

#include <dlfcn.h>
#include <likwid.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

// halolife-bench profile and users' scripts look for these names.
static const char *const region_names[MARKER_COUNT] = {
    [MARKER_INTERIOR] = "interior",     [MARKER_EDGES] = "edges", [MARKER_HALO_WAIT] = "halo_wait",
    [MARKER_CLOCK_WAIT] = "clock_wait", [MARKER_IO] = "io",
};
static const char evolve_name[] = "evolve";

// All NULL unless the run is measured. pthread_once orders them before each thread's first region.
static struct {
    __typeof__(likwid_markerInit) *init, *close;
    __typeof__(likwid_markerStartRegion) *register_region, *start, *stop;
    bool evolve_only;
} likwid;

// The library's tables take 16 MB in each rank, so it is loaded only under likwid-perfctr -m. That
// sets this variable, and puts its own version of the library on LD_LIBRARY_PATH.
static void load(void)
{
    void *library = getenv("LIKWID_FILEPATH") ? dlopen("liblikwid.so", RTLD_NOW) : NULL;
    if (!library) return;
    likwid.init = dlsym(library, "likwid_markerInit");
    likwid.close = dlsym(library, "likwid_markerClose");
    likwid.register_region = dlsym(library, "likwid_markerRegisterRegion");
    likwid.start = dlsym(library, "likwid_markerStartRegion");
    likwid.stop = dlsym(library, "likwid_markerStopRegion");
    const char *chosen = getenv("HALOLIFE_MARKERS");
    likwid.evolve_only = chosen && strcmp(chosen, evolve_name) == 0;
}

static bool measured(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return likwid.init;
}

void marker_init(void)
{
    if (!measured()) return;
    likwid.init();
    marker_register_thread();
}

void marker_register_thread(void)
{
    if (!measured()) return;
    cpus_pin_for_likwid(); // the counters are those of the thread's CPU
    if (likwid.evolve_only) {
        likwid.register_region(evolve_name);
        return;
    }
    for (int region = 0; region < MARKER_COUNT; region++)
        likwid.register_region(region_names[region]);
}

void marker_start(marker_region region)
{
    if (likwid.start && !likwid.evolve_only) likwid.start(region_names[region]);
}

void marker_stop(marker_region region)
{
    if (likwid.stop && !likwid.evolve_only) likwid.stop(region_names[region]);
}

// likwid keeps a region for each CPU, so it stays open from one parallel region to the next.
static void mark_evolve(int threads, int (*mark)(const char *))
{
    if (!likwid.evolve_only || threads == 0) return;
#pragma omp parallel num_threads(threads)
    {
        cpus_pin_for_likwid();
        mark(evolve_name);
    }
}

void marker_start_evolve(int threads)
{
    mark_evolve(threads, likwid.start);
}

void marker_stop_evolve(int threads)
{
    mark_evolve(threads, likwid.stop);
}

void marker_close(void)
{
    if (likwid.close) likwid.close();
}
#endif
