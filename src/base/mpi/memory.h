// Whether a job has the memory for something, asked before the kernel's OOM killer answers.
#pragma once

#include "base/error.h"

#define MEMORY_USABLE_SHARE 0.8 // of what is left over, a rank may grow into this much

typedef struct {
    const char *what;      // for a refusal
    double bytes;          // in this rank, besides the program and MPI
    int threads;           // of an OpenMP team, unless they are `assets`
    double more_addresses; // that it may map without using them
    int absent_ranks;      // more of its kind on its node, which are only planned
    const char *remedy;    // what a refusal says to use; by default, that for a board
    bool assets;
    double
        node_wide_bytes; // of `bytes`: what any of a node's ranks may need, but the node only once
} memory_demand;

typedef struct {
    double rank_bytes, node_bytes; // that this rank and its node need in all
    double spare_bytes;            // this rank's share of what its node and job have left over
    double spare_addresses;        // likewise under the limits on mapped memory
    int node_ranks, threads;
} memory_room;

// Collective over the ranks of a node, but with an outcome for each. Refuses a demand, saying how
// much it needs, if with the others' it would exceed a node's free memory or a limit on the job.
// Its cgroup and Slurm limit the memory in use. ulimit -v, ulimit -d and strict overcommit limit
// mapped memory, which includes dropped pages and the threads' stacks. Where ulimit -v has no room
// for a malloc arena for each thread, the process's threads share fewer from then on.
bool memory_check(MPI_Comm node, memory_demand demand, memory_room *room, halolife_error *error);

// Whether the limits on mapped memory leave room for the stacks of such an OpenMP team in each of
// a node's ranks. OpenMP ends the process if they don't.
bool memory_can_start_team(int threads, int node_ranks);

// Whether the node has that many more bytes free now, for each of its ranks, and the limits on
// mapped memory leave that many more addresses.
bool memory_can_take(const memory_room *room, double bytes, double addresses);

// The most resident memory that this rank has had so far, or 0 where that can't be told.
double memory_peak(void);
