// How far each rank's wall clock is from rank 0's. On another node it has another zero, and drifts.
#pragma once

#include "base/mpi/ranks.h"

typedef struct {
    double at;      // this rank's wall time
    double seconds; // to add to that, for rank 0's
    double error;   // the most that this can be off
} wall_skew;

// Collective; `node` has the ranks of `comm` that are on this rank's node. Ranks that share a clock
// get exactly the same seconds.
bool skew_measure(MPI_Comm comm, MPI_Comm node, wall_skew *skew, halolife_error *error);

// The seconds that rank 0's clock gains in one of ours, between two measurements.
static inline double skew_drift(wall_skew first, wall_skew last)
{
    return last.at > first.at ? (last.seconds - first.seconds) / (last.at - first.at) : 0;
}
