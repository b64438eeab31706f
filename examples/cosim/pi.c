// A PI controller for a heater. It stops integrating while the heater is at a limit.
#include "model.h"

#include <math.h>

enum { TIME, MEASURED, POWER, SATURATED, SETPOINT, GAIN, INTEGRAL_TIME, LIMIT, INTEGRAL, COUNT };

static void control(double *v)
{
    const double wanted = v[GAIN] * (v[SETPOINT] - v[MEASURED]) + v[INTEGRAL];
    v[POWER] = fmin(fmax(wanted, 0), v[LIMIT]);
    v[SATURATED] = v[POWER] != wanted;
}

static const char *initialise(double *v)
{
    control(v);
    return v[INTEGRAL_TIME] > 0 ? NULL : "the integral time must be above 0";
}

static void step(double *v, double time, double seconds)
{
    (void)time;
    control(v);
    if (v[SATURATED] == 0)
        v[INTEGRAL] += v[GAIN] * (v[SETPOINT] - v[MEASURED]) * seconds / v[INTEGRAL_TIME];
}

const fmu_model model = {
    "halolife-pi-1", COUNT, {0, 0, 0, 0, 60, 400, 4, 2000, 0}, initialise, step};
