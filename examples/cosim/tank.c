// Water that is heated, and loses heat to the room.
#include "model.h"

enum { POWER, TEMPERATURE, VOLUME, LOSS, AMBIENT, COUNT };

static const double joules_per_litre_kelvin = 4186;

// NOLINTNEXTLINE(readability-non-const-parameter): other models compute outputs here
static const char *initialise(double *v)
{
    return v[VOLUME] > 0 ? NULL : "the volume must be above 0";
}

static void step(double *v, double time, double seconds)
{
    (void)time;
    const double watts = v[POWER] - v[LOSS] * (v[TEMPERATURE] - v[AMBIENT]);
    v[TEMPERATURE] += watts * seconds / (joules_per_litre_kelvin * v[VOLUME]);
}

const fmu_model model = {"halolife-tank-1", COUNT, {0, 20, 1, 5, 20}, initialise, step};
