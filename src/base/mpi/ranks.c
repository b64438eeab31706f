// Without a watchdog the collectives block, because MPI libraries and SimGrid are fastest that way.
#include "base/mpi/ranks.h"

#include "base/mpi/wait.h"

#include <string.h>

// Makes MPI's blocking call, or under a watchdog the non-blocking one with the same arguments.
#define CALL(blocking, non_blocking, ...)                                                          \
    do {                                                                                           \
        if (wait_has_watchdog()) {                                                                 \
            MPI_Request request;                                                                   \
            non_blocking(__VA_ARGS__, &request);                                                   \
            wait_for_request(&request, false);                                                     \
        } else {                                                                                   \
            blocking(__VA_ARGS__);                                                                 \
        }                                                                                          \
    } while (0)

int ranks_own(MPI_Comm comm)
{
    int rank = 0;
    if (comm != RANKS_SOLO) MPI_Comm_rank(comm, &rank);
    return rank;
}

int ranks_count(MPI_Comm comm)
{
    int count = 1;
    if (comm != RANKS_SOLO) MPI_Comm_size(comm, &count);
    return count;
}

int ranks_thread_level(MPI_Comm comm)
{
    int level = MPI_THREAD_MULTIPLE;
    if (comm != RANKS_SOLO) MPI_Query_thread(&level);
    return level;
}

void ranks_barrier(MPI_Comm comm)
{
    if (comm == RANKS_SOLO) return;
    CALL(MPI_Barrier, MPI_Ibarrier, comm);
}

void ranks_reduce(MPI_Comm comm, void *values, int count, MPI_Datatype type, MPI_Op operation)
{
    if (comm == RANKS_SOLO) return;
    CALL(MPI_Allreduce, MPI_Iallreduce, MPI_IN_PLACE, values, count, type, operation, comm);
}

int ranks_sum_before(MPI_Comm comm, int value)
{
    if (comm == RANKS_SOLO) return 0;
    int through_mine;
    CALL(MPI_Scan, MPI_Iscan, &value, &through_mine, 1, MPI_INT, MPI_SUM, comm);
    return through_mine - value;
}

void ranks_broadcast(MPI_Comm comm, void *bytes, int count, int root)
{
    if (comm == RANKS_SOLO) return;
    CALL(MPI_Bcast, MPI_Ibcast, bytes, count, MPI_BYTE, root, comm);
}

void ranks_gather(MPI_Comm comm, const void *mine, int count, void *all)
{
    if (comm == RANKS_SOLO)
        memcpy(all, mine, count);
    else
        CALL(MPI_Allgather, MPI_Iallgather, mine, count, MPI_BYTE, all, count, MPI_BYTE, comm);
}

void ranks_gather_on_root(MPI_Comm comm, void *bytes, int count, const int *counts,
                          const int *offsets)
{
    if (comm == RANKS_SOLO) return;
    const int rank = ranks_own(comm);
    CALL(MPI_Gatherv, MPI_Igatherv, rank == 0 ? MPI_IN_PLACE : bytes, count, MPI_BYTE,
         rank == 0 ? bytes : NULL, counts, offsets, MPI_BYTE, 0, comm);
}

// Making a communicator blocks, so a barrier comes first, in which the watchdog sees who is late.

MPI_Comm ranks_duplicate(MPI_Comm comm)
{
    if (comm == RANKS_SOLO) return comm;
    if (wait_has_watchdog()) ranks_barrier(comm);
    MPI_Comm copy;
    MPI_Comm_dup(comm, &copy);
    return copy;
}

MPI_Comm ranks_of_node(MPI_Comm comm)
{
    if (comm == RANKS_SOLO) return comm;
    if (wait_has_watchdog()) ranks_barrier(comm);
    MPI_Comm node;
    MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    return node;
}

void ranks_free(MPI_Comm comm)
{
    if (comm != RANKS_SOLO) MPI_Comm_free(&comm);
}

void ranks_send(MPI_Comm comm, const void *bytes, int count, int to, int tag)
{
    MPI_Request request;
    MPI_Isend(bytes, count, MPI_BYTE, to, tag, comm, &request);
    wait_for_request(&request, false);
}

void ranks_receive(MPI_Comm comm, void *bytes, int count, int from, int tag)
{
    MPI_Request request;
    MPI_Irecv(bytes, count, MPI_BYTE, from, tag, comm, &request);
    wait_for_request(&request, false);
}

void ranks_send_synchronous(MPI_Comm comm, const void *bytes, int count, int to, int tag)
{
    MPI_Request request;
    MPI_Issend(bytes, count, MPI_BYTE, to, tag, comm, &request);
    wait_for_request(&request, false);
}

void ranks_name_host(host_name name)
{
    char full[MPI_MAX_PROCESSOR_NAME];
    int length;
    MPI_Get_processor_name(full, &length);
    memset(name, 0, sizeof(host_name));
    memcpy(name, full, length < HOST_NAME_MAX ? length : HOST_NAME_MAX);
}

bool error_check_mpi(halolife_error *error)
{
    int initialised;
    MPI_Initialized(&initialised);
    return initialised || error_invalid(error, "call MPI_Init_thread first");
}

bool error_share(MPI_Comm comm, bool ok, halolife_error *error)
{
    int culprit = ok ? INT_MAX : ranks_own(comm);
    ranks_reduce(comm, &culprit, 1, MPI_INT, MPI_MIN);
    if (culprit == INT_MAX) return true;
    ranks_broadcast(comm, error, sizeof *error, culprit);
    return false;
}
