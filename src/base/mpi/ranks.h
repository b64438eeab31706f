// MPI's blocking calls, in a form that a watcher of waits can look in on. Use these in their place,
// from one thread while no other calls MPI. They are collective, down to ranks_of_node.
#pragma once

#include <limits.h>
#include <mpi.h>

void ranks_meet(MPI_Comm comm);

// In place, with the result on every rank.
void ranks_reduce(MPI_Comm comm, void *values, int count, MPI_Datatype type, MPI_Op operation);

// The sum of `value` over the ranks before this one.
int ranks_sum_before(MPI_Comm comm, int value);

void ranks_broadcast(MPI_Comm comm, void *bytes, int count, int root);

// `all` gets each rank's `count` bytes, on every rank.
void ranks_gather(MPI_Comm comm, const void *mine, int count, void *all);

// Gathers on rank 0, in place: `bytes` has this rank's `count`, and there also room for all. Only
// rank 0 needs each rank's count and offset.
void ranks_collect(MPI_Comm comm, void *bytes, int count, const int *counts, const int *offsets);

// New communicators, for MPI_Comm_free: of the same ranks, and of those on this rank's node.
MPI_Comm ranks_duplicate(MPI_Comm comm);
MPI_Comm ranks_of_node(MPI_Comm comm);

void ranks_send(MPI_Comm comm, const void *bytes, int count, int to, int tag);
void ranks_receive(MPI_Comm comm, void *bytes, int count, int from, int tag);

// A send that returns only once its receive has begun, so messages can't pile up on one rank.
void ranks_hand_over(MPI_Comm comm, const void *bytes, int count, int to, int tag);

typedef char host_name[HOST_NAME_MAX + 1];

// This rank's, as MPI knows it.
void ranks_name_host(host_name name);
