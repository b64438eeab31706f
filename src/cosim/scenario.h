// A scenario as the user gave it, in a file and on the command line. system.h resolves its names. A
// time that wasn't given is zeroed.
#pragma once

#include "base/mpi/ranks.h"
#include "base/os/pool.h"
#include "base/text/duration.h"

#include <jansson.h>

typedef enum { INTERPOLATE_BY_INPUT, INTERPOLATE_LINEAR, INTERPOLATE_HOLD } scenario_interpolation;

// What an FMU is told about the experiment. An asset's own settings override the scenario's.
typedef struct {
    double tolerance; // NAN for the FMU's own, or 0 for none
    bool stop_time;
} scenario_experiment;

typedef struct {
    const char *name, *path; // the path is from the working directory
    duration_fraction step;
    int64_t rank;   // or -1
    json_t *values; // an object
    scenario_experiment terms;
    bool any_step;
    bool is_table; // a CSV file, and no FMU
    scenario_interpolation interpolation;
} scenario_asset;

typedef struct {
    const char *from, *to;
    duration_fraction delay;
    bool convert;
} scenario_connection;

// The settings from the command line, which override the file's.
typedef struct {
    const char *path; // of a scenario, or of one FMU
    const char *input;
    bool has_output;
    duration_fraction start, duration, step;
    double tolerance; // or 0
    const char **sets, **records;
    int set_count, record_count;
} scenario_request;

enum { SCENARIO_NAME_BYTES = 100 };

typedef struct {
    const scenario_request *request;
    bool single_fmu;        // there is no file: the assets are one FMU, and then perhaps its input
    json_t *root, *numbers; // the second has each asset's index under its name
    memory_pool pool;
    duration_fraction start, duration, record_every;
    scenario_asset *assets;
    scenario_connection *connections;
    const char **records; // NULL for all outputs
    int asset_count, connection_count, record_count;
} cosim_scenario;

// Collective; rank 0 reads the file. Keeps the pointer to the request. scenario_free must follow
// either way.
bool scenario_read(MPI_Comm comm, const scenario_request *request, cosim_scenario *scenario,
                   halolife_error *error);
void scenario_free(cosim_scenario *scenario);

// Puts the file's name before the message of a refusal, and returns false.
bool scenario_prefix_error(const cosim_scenario *scenario, halolife_error *error);
