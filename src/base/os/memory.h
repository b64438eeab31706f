// Checking that a job has enough memory, so that it gets an error and not the kernel's OOM killer.
//
// Free memory, the job's cgroup and Slurm limit the memory in use. ulimit -v, ulimit -d and strict
// overcommit limit mapped memory, which includes dropped pages and the threads' stacks.
#pragma once

#include <halolife/error.h>
#include <stdbool.h>

#define MEMORY_USABLE_SHARE 0.8 // of what is left over, a rank may grow into this much

typedef enum {
    LIMIT_OF_NODE,
    LIMIT_OF_CGROUP,
    LIMIT_OF_SLURM_NODE,
    LIMIT_OF_SLURM_CPUS,
    LIMIT_OF_ADDRESSES,
    LIMIT_OF_DATA,
    LIMIT_OF_COMMIT,
} limit_source;

typedef struct {
    double bytes, used; // the first is infinite if there is no limit
    limit_source source;
} memory_limit;

// The tightest limits that a rank is under. It holds no pointer, so it can go to another rank.
typedef struct {
    memory_limit resident, commit; // on its node
    memory_limit mapped;           // on the rank alone
    double addresses_left;         // under ulimit -v
    double stack_bytes;            // of a new OpenMP thread
    int team;                      // OpenMP threads whose stacks are mapped already
} memory_limits;

// Call this before a collective of the node, after which the other ranks may begin to allocate.
memory_limits memory_survey(void);

// What a rank asks for, or the ranks of a node together.
typedef struct {
    double ranks;          // each also needs some for the program, MPI and the buffers of files
    double bytes;          // in use
    double more_addresses; // mapped and not used
    double stacks, threads;
} memory_need;

// The need of one rank with an OpenMP team of so many threads.
memory_need memory_need_of(const memory_limits *limits, double bytes, int threads);

// For the error message: what needs the memory, and what the user should use instead.
typedef struct {
    const char *what, *remedy;
    bool assets; // the threads are those of assets
} memory_purpose;

typedef struct {
    double rank_bytes, node_bytes; // that this rank and its node need in all
    double spare_bytes;            // this rank's share of what its node and job have left over
    double spare_addresses;        // likewise under the limits on mapped memory
    double to_be_mapped;
    int node_ranks, threads;
} memory_room;

// A pure function. Refuses a rank's need, saying how large it is, if alone or with the others of
// its node it exceeds a limit. Fills in the room either way.
bool memory_fits(const memory_limits *limits, memory_need own, memory_need node,
                 memory_purpose purpose, memory_room *room, halolife_error *error);

// Call this before allocating. malloc maps an arena for each thread until ulimit -v stops it, which
// can leave no room for the need. This caps the arenas at as many as fit beside it.
void memory_reserve(const memory_room *room);

// Whether the limits on mapped memory leave room for the stacks of such an OpenMP team in each of
// a node's ranks. OpenMP ends the process if they don't. If they do, the caller must start the
// team, because memory_survey takes its stacks to be mapped from then on.
bool memory_admit_team(int threads, int node_ranks);

// Whether the node has that many more bytes free now, for each of its ranks, and the limits on
// mapped memory leave that many more addresses.
bool memory_can_take(const memory_room *room, double bytes, double addresses);

// The most resident memory that this rank has had so far, or 0 where that can't be told.
double memory_peak(void);
