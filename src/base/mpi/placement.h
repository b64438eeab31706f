// How the ranks of a node, and their threads, share its CPUs.
#pragma once

#include "base/os/cpus.h"

#include <mpi.h>

typedef struct {
    int allowed_cpus; // that this rank's threads may run on
    int share;        // of those, what is left to it by the other ranks of its node; at least 1
    int node_cpus;    // online on its node, whatever the binding
    int node_ranks;
    bool oversubscribed; // the ranks alone outnumber the CPUs that they share
    bool stacked;        // OpenMP or likwid has bound more than one thread of the node to some CPU
} cpu_placement;

// Collective over the ranks of a node. If they are oversubscribed, their waits stop spinning.
cpu_placement placement_survey(MPI_Comm node);

// Likewise, for an OpenMP team of this size in this rank. Fills in `stacked`.
void placement_survey_team(MPI_Comm node, int threads, cpu_placement *placement);

// Pins each thread of an unbound team that has one thread for each of its rank's CPUs. Unpinned,
// two can stay on one CPU, and load balancing sees no steady speeds. Returns the rank's CPUs, which
// the caller frees, or NULL for any other team.
cpu_mask *placement_pin_team(cpu_placement placement, int threads);

// Pins or unpins that team's first thread, which also does the serial work. Takes NULL.
void placement_pin_first(const cpu_mask *cpus, bool pinned);

// Whether that many threads in each rank leave some thread without a CPU of its own.
static inline bool placement_oversubscribed(cpu_placement placement, int threads)
{
    return placement.oversubscribed || placement.stacked || threads > placement.share;
}
