// Replacements for MPI's blocking calls, during which the watchdog of wait.h keeps running. Call
// them from one thread, while no other thread calls MPI. Untyped counts are in bytes.
#pragma once

#include "base/error.h"

#include <limits.h>
#include <mpi.h>

// Stands for a job of this process alone, which has no sends or receives. The other functions then
// make no MPI call, so they work on any thread, before MPI has started, and after a fork.
#define RANKS_SOLO MPI_COMM_NULL

int ranks_own(MPI_Comm comm); // this process's rank
int ranks_count(MPI_Comm comm);
int ranks_thread_level(MPI_Comm comm); // as MPI_Query_thread gives it

typedef char host_name[HOST_NAME_MAX + 1];
void ranks_name_host(host_name name); // this rank's host, as MPI names it

// Refuses a call that comes before MPI has started, which MPI would answer by aborting.
bool error_check_mpi(halolife_error *error);

void ranks_send(MPI_Comm comm, const void *bytes, int count, int to, int tag);
void ranks_receive(MPI_Comm comm, void *bytes, int count, int from, int tag);

// Returns only once the receive has begun, so messages can't pile up on one rank.
void ranks_send_synchronous(MPI_Comm comm, const void *bytes, int count, int to, int tag);

// All functions below are collective.

void ranks_barrier(MPI_Comm comm);
void ranks_broadcast(MPI_Comm comm, void *bytes, int count, int root);

// Reduces in place, with the result on every rank.
void ranks_reduce(MPI_Comm comm, void *values, int count, MPI_Datatype type, MPI_Op operation);

// The sum of `value` over the ranks before this one.
int ranks_sum_before(MPI_Comm comm, int value);

// `all` gets each rank's `count` bytes, on every rank.
void ranks_gather(MPI_Comm comm, const void *mine, int count, void *all);

// Gathers in place on rank 0, whose `bytes` must have room for all. Only it needs the two arrays.
void ranks_gather_on_root(MPI_Comm comm, void *bytes, int count, const int *counts,
                          const int *offsets);

// New communicators, of the same ranks and of those on this node. Free them with ranks_free.
MPI_Comm ranks_duplicate(MPI_Comm comm);
MPI_Comm ranks_of_node(MPI_Comm comm);
void ranks_free(MPI_Comm comm);

// True if all ranks are ok. Otherwise every rank gets the error of the lowest rank that isn't.
bool error_share(MPI_Comm comm, bool ok, halolife_error *error);

// The same, in a form that shows analysers that the result is false where `ok` is.
static inline bool error_agree(MPI_Comm comm, bool ok, halolife_error *error)
{
    return error_share(comm, ok, error) && ok;
}
