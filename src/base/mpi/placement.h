// Which CPUs a rank may use, and with how many other ranks it shares them.
#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>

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

// How many CPUs this rank's threads may run on. Calls no MPI.
int placement_allowed_cpus(void);

void placement_tie_thread(int cpu); // the calling one

// Under likwid, puts the calling OpenMP thread on the CPU that was meant for it. likwid deals out
// its CPUs as threads are created, and MPI's own come first, so two of ours could share one.
void placement_pin_thread(void);

// A team that has a thread for each of its rank's CPUs, and that nobody has bound.
typedef struct team_pins team_pins;

// Ties each thread of such a team to a CPU of its own. Left to the scheduler, two can stay on one
// CPU, and none has a steady speed to balance by. NULL for any other team. For free.
team_pins *placement_pin_team(cpu_placement placement, int threads);

// Ties or unties the first thread, which also does the work that needs no team. Takes NULL.
void placement_hold_first(const team_pins *pins, bool held);

// Lets the calling thread use all of its rank's CPUs. With OMP_PROC_BIND, a thread from
// pthread_create would otherwise inherit the one place of the first thread.
void placement_unbind_thread(void);

// The CPUs that the calling thread may run on, such as 0-3,8.
void placement_list_cpus(char *list, size_t size);

// Whether that many threads in each rank leave some thread without a CPU of its own.
static inline bool placement_oversubscribed(cpu_placement placement, int threads)
{
    return placement.oversubscribed || placement.stacked || threads > placement.share;
}
