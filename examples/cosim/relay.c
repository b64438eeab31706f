// For benchmarks. The map is chaotic, so one wrong input changes all later outputs.
#include "model.h"

#include <math.h>
#include <time.h>

enum { IN, OUT, COST, COUNT };

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

// NOLINTNEXTLINE(readability-non-const-parameter): other models compute outputs here
static const char *initialise(double *v)
{
    return v[OUT] > 0 && v[OUT] < 1 ? NULL : "out must start between 0 and 1";
}

// The output's later digits serve as a random number, so a step costs the same in every run.
static void step(double *v, double time, double seconds)
{
    (void)time, (void)seconds;
    const double mixed = 0.9 * v[OUT] + 0.1 * v[IN];
    v[OUT] = 3.99 * mixed * (1 - mixed);
    if (v[COST] <= 0) return;
    const double end = cpu_seconds() - v[COST] * log1p(-fmod(1e6 * v[OUT], 1));
    while (cpu_seconds() < end) continue;
}

const fmu_model model = {"halolife-relay-1", COUNT, {0, 0.5, 0}, initialise, step};
