// Whether a job has the memory for something, asked before the kernel's OOM killer answers.
#pragma once

#include "base/error.h"

typedef struct {
    double spare_bytes; // this rank's share of what its node and job have left over
    int node_ranks;
} memory_room;

// Collective over the ranks of a node, but with an outcome for each. Refuses `what`, saying how
// much it needs, if `bytes` in each rank would exceed a node's free memory or a limit on the job:
// its cgroup's, Slurm's, or ulimit -v, which also counts the stacks of the rank's threads.
bool memory_check(MPI_Comm node, double bytes, int threads, const char *what, memory_room *room,
                  halolife_error *error);

// Whether the node has that many more bytes free now, for each of its ranks, and ulimit -v leaves
// that many more addresses.
bool memory_can_take(const memory_room *room, double bytes, double addresses);
