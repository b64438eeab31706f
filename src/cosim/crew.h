// This rank's part of a co-simulation: its assets, as units on threads of a time sync.
#pragma once

#include "base/mpi/placement.h"
#include "cosim/unit.h"

typedef struct {
    duration_fraction max_delay, core_step; // zeroed for the defaults
    double realtime, stall_timeout;
    bool in_process;
    bool logging; // the FMUs' debug messages too
    fmi_listener *listener;
    cpu_placement placement;
} crew_settings;

typedef struct {
    MPI_Comm comm;
    int rank, ranks;
    const cosim_system *system;
    crew_settings settings;
    int64_t max_delay, core_step; // in ticks
    cosim_pool pool;
    scratch_directory scratch;
    halolife_sync *sync;
    unit_common common;
    cosim_unit *units;
    cosim_unit **unit_of; // for each asset of the system; NULL for those of other ranks
    int count;            // of units
} cosim_crew;

// Collective, and neither runs code of an FMU. The second unpacks the FMUs and starts their
// processes, once the units have their queues. crew_destroy must follow either way.
bool crew_create(cosim_crew *crew, MPI_Comm comm, const cosim_system *system,
                 crew_settings settings, halolife_error *error);
bool crew_unpack(cosim_crew *crew, halolife_error *error);

// As ranks_reduce, but also while the clock's supervisor calls MPI.
void crew_reduce(const cosim_crew *crew, void *values, int count, MPI_Datatype type,
                 MPI_Op operation);

// Collective; takes one that was only zeroed. Ends the FMUs' processes and removes their files.
// False if an FMU has stalled in this process: it may then still be in a call, and the crew, the
// system and the scenario must stay where they are.
bool crew_destroy(cosim_crew *crew);
