// The instances of this rank, each on its own thread of a time sync.
#pragma once

#include "base/mpi/placement.h"
#include "cosim/instance.h"

typedef struct {
    duration_fraction max_delay, core_step; // zeroed for the defaults
    double realtime, stall_timeout;
    bool in_process;
    bool logging; // the FMUs' debug messages too
    fmi_listener *listener;
    cpu_placement placement;
} instances_settings;

typedef struct {
    MPI_Comm comm;
    int rank, ranks;
    const cosim_system *system;
    instances_settings settings;
    int64_t max_delay, core_step; // in ticks
    memory_pool pool;
    scratch_directory scratch;
    halolife_sync *sync;
    instance_shared shared;
    cosim_instance *instances;
    cosim_instance **instance_of; // for each asset of the system; NULL for those of other ranks
    int count;                    // of instances

    // For tasks.c.
    int64_t submitted; // the count that `shared.done` has when all tasks are done
    bool stalled;
} cosim_instances;

// Both are collective, and run no code of an FMU. instances_unpack unpacks the FMUs and starts
// their hosts; it must come after recorder_create. instances_destroy must follow either way.
bool instances_create(cosim_instances *local, MPI_Comm comm, const cosim_system *system,
                      instances_settings settings, halolife_error *error);
bool instances_unpack(cosim_instances *local, halolife_error *error);

// As ranks_reduce, but under the MPI lock, so it is safe while the clock's supervisor calls MPI.
void instances_reduce(const cosim_instances *local, void *values, int count, MPI_Datatype type,
                      MPI_Op operation);

// Collective; takes a struct that was only zeroed. Ends the FMUs' hosts and removes their files.
// Returns false if an FMU has stalled in this process. It may then still be in a call, so the
// instances, the system and the scenario must not be freed.
bool instances_destroy(cosim_instances *local);
