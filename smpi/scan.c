// MPI_Scan in log2(ranks) steps, for predefined types and operations.
#include <stdlib.h>
#include <string.h>

enum { SCAN_TAG = 32767 };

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
