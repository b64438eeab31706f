// A scenario with its names looked up in the FMUs, and checked. It is the same on every rank.
#pragma once

#include "cosim/scenario.h"
#include "cosim/values.h"
#include "fmi/archive.h"

// A variable of one asset.
typedef struct {
    int asset;
    const char *name; // within the asset
    const fmi_variable *variable;
    value_shape shape;
} cosim_variable;

typedef struct {
    cosim_variable of;
    void *values;
} cosim_start;

typedef struct {
    cosim_variable from, to;
    int64_t delay;
} cosim_connection;

typedef struct {
    const char *name;
    int64_t step;
    int rank, fmu;
    cosim_start *starts;
    int start_count;
    int first_input, input_count; // among the connections
} cosim_asset;

typedef struct {
    const cosim_scenario *scenario;
    cosim_pool pool;
    fmi_archive *fmus; // one for each file
    cosim_asset *assets;
    cosim_connection *connections; // by reader, then writer, then delay
    cosim_variable *recorded;
    int fmu_count, asset_count, connection_count;
    size_t recorded_count;
    const scenario_asset *moved; // the first whose rank the job lacks, or NULL
} cosim_system;

// Collective. Runs no code of an FMU. system_free must follow either way.
bool system_resolve(MPI_Comm comm, const cosim_scenario *scenario, cosim_system *system,
                    halolife_error *error);
void system_free(cosim_system *system);

static inline const fmi_description *system_description(const cosim_system *system, int asset)
{
    return &system->fmus[system->assets[asset].fmu].description;
}

static inline size_t system_bytes(const cosim_variable *of)
{
    return of->shape.count * fmi_types[of->variable->type].size;
}

// The values of one variable, for instance_get and instance_set.
#define system_access(of, where)                                                                   \
    (&(fmi_values){(of)->variable->type, &(of)->variable->reference, 1, (of)->shape.count, where})
