// Keeps OpenMP's threads from spinning between parallel regions, where others need their CPUs.
// The runtime does that by itself only if the threads of one process outnumber the CPUs.
#pragma once

#include <mpi.h>
#include <stdbool.h>

typedef struct spin_ban spin_ban;

// Collective over the ranks of a node. If this rank is `oversubscribed`, the calling thread's team
// of so many threads now sleeps when it waits. That may take idle threads, whose stacks stay within
// `spare_addresses`. NULL if nothing was changed, as when the user has chosen how threads wait.
spin_ban *spin_forbid(MPI_Comm node, bool oversubscribed, int threads, double spare_addresses);

void spin_allow(spin_ban *ban); // takes NULL
