// Preloaded into halolife, this makes things go wrong at an exact point:
//   FAULT_AT      init, write or halo: in MPI_Init_thread, MPI_File_write_at or MPI_Isend
//   FAULT_CALL    at which call of it, from 1
//   FAULT_RANK    in which of mpirun's ranks
//   FAULT_SIGNAL  the signal that the rank then gets; at halo, the message is altered instead
//   FAULT_CRAWL   a file; as long as it exists, each halo takes a tenth of a second
#include <mpi.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int setting(const char *name)
{
    const char *value = getenv(name);
    return value ? (int)strtol(value, NULL, 10) : 0;
}

static bool is_due(const char *place)
{
    static atomic_int calls;
    const char *wanted = getenv("FAULT_AT");
    return wanted && strcmp(place, wanted) == 0 &&
           setting("OMPI_COMM_WORLD_RANK") + setting("PMI_RANK") == setting("FAULT_RANK") &&
           ++calls == setting("FAULT_CALL");
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    if (is_due("init")) raise(setting("FAULT_SIGNAL"));
    return PMPI_Init_thread(argc, argv, required, provided);
}

int MPI_File_write_at(MPI_File fh, MPI_Offset offset, const void *buf, int count,
                      MPI_Datatype datatype, MPI_Status *status)
{
    if (is_due("write")) {
        PMPI_File_write_at(fh, offset, buf, count / 2, datatype, status);
        for (int i = 0; i < 3; i++) raise(setting("FAULT_SIGNAL"));
    }
    return PMPI_File_write_at(fh, offset, buf, count, datatype, status);
}

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    const char *crawl = getenv("FAULT_CRAWL");
    if (crawl && access(crawl, F_OK) == 0) usleep(100000);
    if (dest != MPI_PROC_NULL && is_due("halo")) {
        int size;
        MPI_Type_size(datatype, &size);
        memset((void *)buf, 0, (size_t)count * size);
    }
    return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}
