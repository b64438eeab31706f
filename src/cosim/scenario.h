// A scenario file as the user wrote it. What its names mean is for system.h.
#pragma once

#include "cosim/pool.h"

#include <jansson.h>
#include <stdint.h>

typedef struct {
    const char *name, *fmu; // the path is from the working directory
    int64_t step;
    int64_t rank;   // or -1
    json_t *values; // an object, or NULL
} scenario_asset;

typedef struct {
    const char *from, *to;
    int64_t delay;
} scenario_connection;

typedef struct {
    const char *path;
    json_t *root, *numbers; // the second has each asset's index under its name
    cosim_pool pool;
    int64_t duration; // or 0
    int64_t smallest_step, record_every;
    scenario_asset *assets;
    scenario_connection *connections;
    int asset_count, connection_count;
    json_t *record; // a list of texts, or NULL for all outputs
} cosim_scenario;

// Collective; rank 0 reads the file. scenario_free must follow either way.
bool scenario_read(MPI_Comm comm, const char *path, cosim_scenario *scenario,
                   halolife_error *error);
void scenario_free(cosim_scenario *scenario);

// Puts the file's name before the message of a refusal, and returns false.
bool scenario_blame(const cosim_scenario *scenario, halolife_error *error);
