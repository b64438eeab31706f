// The calls of the set-up that prelude.h replaces.
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { SCAN_TAG = 32767 };

int gather_and_broadcast(const void *mine, int count, MPI_Datatype type, void *all, int each,
                         MPI_Datatype each_type, MPI_Comm comm)
{
    int ranks;
    MPI_Comm_size(comm, &ranks);
    MPI_Gather(mine, count, type, all, each, each_type, 0, comm);
    return MPI_Bcast(all, ranks * each, each_type, 0, comm);
}

// For predefined types.
int scan_by_doubling(const void *mine, void *result, int count, MPI_Datatype type, MPI_Op op,
                     MPI_Comm comm)
{
    int rank, ranks, size;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &ranks);
    MPI_Type_size(type, &size);
    void *earlier = calloc(count, size);
    if (!earlier) return MPI_Abort(comm, 1);
    memcpy(result, mine, (size_t)count * size);
    for (int distance = 1; distance < ranks; distance *= 2) {
        int to = rank + distance < ranks ? rank + distance : MPI_PROC_NULL;
        int from = rank >= distance ? rank - distance : MPI_PROC_NULL;
        MPI_Sendrecv(result, count, type, to, SCAN_TAG, earlier, count, type, from, SCAN_TAG, comm,
                     MPI_STATUS_IGNORE);
        if (from != MPI_PROC_NULL) MPI_Reduce_local(earlier, result, count, type, op);
    }
    free(earlier);
    return MPI_SUCCESS;
}

int split_by_node(MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm *node)
{
    (void)type, (void)info;
    char name[MPI_MAX_PROCESSOR_NAME];
    int length;
    MPI_Get_processor_name(name, &length);
    return MPI_Comm_split(comm, (int)(XXH32(name, length, 0) >> 1), key, node);
}

int own_core(pid_t process, size_t bytes, cpu_set_t *set)
{
    (void)process;
    int started, rank = 0;
    MPI_Initialized(&started);
    if (started) MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    CPU_ZERO_S(bytes, set);
    CPU_SET_S(rank % (8 * bytes), bytes, set);
    return 0;
}
