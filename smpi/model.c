#include "smpi/model.h"

#include "base/error.h"
#include "base/os/wall.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

// SimGrid gives each rank its own copy of the module's variables.
static struct {
    bool modelled;
    double costs[COST_KINDS];
    double slowness; // 1 over the rank's speed
    double jitter_share, jitter_factor;
    uint64_t seed, rank, sweeps;
    bool struck; // by jitter, in this sweep
    double started, seconds;
} model;

static double number(const json_t *object, const char *name)
{
    return json_number_value(json_object_get(object, name));
}

bool model_open(const char *kernel, halolife_error *error)
{
    const char *text = getenv("HALOLIFE_MODEL");
    json_t *all = json_loads(text ? text : "{}", 0, NULL);
    if (!all) return error_invalid(error, "HALOLIFE_MODEL is not JSON");
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    model.rank = rank;

    const json_t *costs = json_object_get(all, "costs"), *jitter = json_object_get(all, "jitter");
    model.modelled = costs;
    for (cost_kind kind = 0; kind < COST_KINDS; kind++)
        model.costs[kind] = number(costs, cost_name(kind));
    model.jitter_share = number(jitter, "share");
    model.jitter_factor = number(jitter, "factor");
    model.seed = (uint64_t)number(jitter, "seed");
    char name[16];
    snprintf(name, sizeof name, "%d", rank);
    const double speed = number(json_object_get(all, "slow"), name);
    model.slowness = speed > 0 ? 1 / speed : 1;

    const char *calibrated = json_string_value(json_object_get(all, "kernel"));
    const bool ok =
        !calibrated || strcmp(calibrated, kernel) == 0 ||
        error_invalid(error, "this board takes the %s kernel, and not %s; give --kernel", kernel,
                      calibrated);
    json_decref(all);
    return ok;
}

// The same sweeps are struck at any max delay, so runs that differ in it face the same jitter.
void model_begin_sweep(void)
{
    const uint64_t which[] = {model.rank, model.sweeps++};
    const uint64_t draw = XXH3_64bits_withSeed(which, sizeof which, model.seed);
    model.struck = (double)(draw >> 11) * 0x1p-53 < model.jitter_share;
}

void model_end_sweep(void)
{
    model.struck = false;
}

void model_start(void)
{
    model.seconds = 0;
    if (!model.modelled) model.started = wall_now();
}

void model_add(cost_kind kind, double bytes)
{
    model.seconds += model.costs[kind] * bytes;
}

void model_stop(void)
{
    const double factor = model.slowness * (model.struck ? model.jitter_factor : 1);
    if (model.modelled && model.seconds > 0)
        smpi_execute(model.seconds * factor);
    else if (!model.modelled && factor > 1)
        smpi_execute_benched((wall_now() - model.started) * (factor - 1));
}
