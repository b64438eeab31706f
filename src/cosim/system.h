// A scenario with its names looked up in the FMUs, and checked. It is the same on every rank. Times
// are in ticks since the start. A tick is a microsecond, or a fraction of one if a step needs that.
#pragma once

#include "cosim/csv_input.h"
#include "cosim/scenario.h"
#include "cosim/values.h"
#include "fmi/archive.h"
#include "fmi/units.h"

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
    bool converts;
    units_conversion conversion;
} cosim_connection;

typedef struct {
    const char *name;
    int64_t step;
    int rank, fmu;
    csv_input *signals; // if it is a CSV file
    fmi_experiment experiment;
    cosim_start *starts;
    int start_count, size_count;  // the first size_count are scalar structural parameters
    int first_input, input_count; // among the connections
} cosim_asset;

typedef void cosim_warner(const char *format, ...) __attribute__((format(printf, 1, 2)));

typedef struct {
    const cosim_scenario *scenario;
    cosim_warner *warn; // or NULL
    int warnings;
    int64_t ticks_per_second;
    int64_t start; // in ticks since time 0
    int64_t duration, smallest_step, record_every;
    memory_pool pool;
    fmi_archive *fmus; // one for each file; a CSV file has the path, fingerprint and description
    cosim_asset *assets;
    cosim_connection *connections; // by reader, then writer, then delay
    cosim_variable *recorded;
    int fmu_count, asset_count, connection_count;
    size_t recorded_count;
    const scenario_asset *moved; // the first asset that asks for a rank that the job lacks, or NULL
} cosim_system;

// Collective. Runs no code of an FMU. system_free must follow either way.
bool system_resolve(MPI_Comm comm, const cosim_scenario *scenario, cosim_warner *warn,
                    cosim_system *system, halolife_error *error);
void system_free(cosim_system *system);

// Only the first few warnings about a scenario are shown.
enum { SYSTEM_MOST_WARNINGS = 20 };
#define system_warn(system, ...)                                                                   \
    ((system)->warn && (system)->warnings++ < SYSTEM_MOST_WARNINGS                                 \
         ? (system)->warn("warning: " __VA_ARGS__)                                                 \
         : (void)0)

static inline int64_t system_ticks_per_us(const cosim_system *system)
{
    return system->ticks_per_second / 1000000;
}

// system_span converts ticks to seconds. system_time adds the start time, as FMUs and users see it.
static inline duration_fraction system_span(const cosim_system *system, int64_t ticks)
{
    return (duration_fraction){ticks, system->ticks_per_second};
}

static inline duration_fraction system_time(const cosim_system *system, int64_t ticks)
{
    return system_span(system, system->start + ticks);
}

static inline const fmi_description *system_description(const cosim_system *system, int asset)
{
    return &system->fmus[system->assets[asset].fmu].description;
}

static inline size_t system_bytes(const cosim_variable *of)
{
    return of->shape.count * fmi_types[of->variable->type].size;
}

static inline fmi_values system_values(const cosim_variable *of, void *where)
{
    return (fmi_values){of->variable->type, &of->variable->reference, 1, of->shape.count, where};
}
