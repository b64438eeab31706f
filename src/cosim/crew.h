// This rank's part of a co-simulation: its FMUs, loaded, as units on threads of a time sync.
#pragma once

#include "cosim/unit.h"
#include "fmi/scratch.h"

typedef struct {
    halolife_sync_config clock; // a max delay below 0 asks for the default; the trace is left out
    int64_t duration;
    bool logging; // the FMUs' debug messages too
    fmi_listener *listener;
} crew_settings;

typedef struct {
    MPI_Comm comm;
    int rank, ranks;
    const cosim_system *system;
    crew_settings settings; // with the max delay and the core step filled in
    cosim_pool pool;
    scratch_directory scratch;
    fmi_binary *binaries; // one for each FMU of the system, loaded only if this rank uses it
    halolife_sync *sync;
    unit_common common;
    cosim_unit *units;
    cosim_unit **unit_of; // for each asset of the system; NULL for those of other ranks
    bool *chosen;         // the units for the next errand
    int count, most;      // units on this rank, and on any
} cosim_crew;

// Collective. The first runs no code of an FMU, and the second only loads it. crew_destroy must
// follow either way.
bool crew_create(cosim_crew *crew, MPI_Comm comm, const cosim_system *system,
                 crew_settings settings, halolife_error *error);
bool crew_load(cosim_crew *crew, halolife_error *error);

// Collective. Runs an errand on the thread of each unit that is `chosen`. If one fails, the message
// says that its asset "failed", and then `what`.
bool crew_send(cosim_crew *crew, unit_errand *errand, void *argument, const char *what,
               halolife_error *error);

// Likewise for all units, with the crew as the argument, one of each rank at a time: many FMUs
// aren't made to start or end in parallel.
bool crew_send_in_turn(cosim_crew *crew, unit_errand *errand, const char *what,
                       halolife_error *error);

void crew_choose_all(cosim_crew *crew, bool chosen);

// Collective. Terminates and frees the instances.
bool crew_end_instances(cosim_crew *crew, halolife_error *error);

// Collective; takes one that was only zeroed. Removes the unpacked files. False after a stall: an
// FMU may then still be in a call, and the crew, the system and the scenario must stay where they
// are.
bool crew_destroy(cosim_crew *crew);
