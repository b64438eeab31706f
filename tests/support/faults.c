// Preloaded into halolife, this makes things go wrong at an exact point:
// - FAULT_AT: init, write, halo or move, for MPI_Init_thread, a snapshot's pwrite, and the
//   MPI_Isend of a halo or of rows that move. With map, no memory is mapped after the first halo.
//   With epoch, each survey of the signals between two epochs takes 20 ms.
// - FAULT_CALL: at which call of it, from 1
// - FAULT_RANK: in which of mpirun's ranks
// - FAULT_SIGNAL: the signal that the rank then gets; at halo, 0 alters the message instead
// - FAULT_CRAWL: a file; as long as it exists, each halo takes a tenth of a second
#include <mpi.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static int setting(const char *name)
{
    const char *value = getenv(name);
    return value ? (int)strtol(value, NULL, 10) : 0;
}

static bool is_meant(const char *place)
{
    const char *wanted = getenv("FAULT_AT");
    return wanted && strcmp(place, wanted) == 0 &&
           setting("OMPI_COMM_WORLD_RANK") + setting("PMI_RANK") == setting("FAULT_RANK");
}

static bool is_due(const char *place)
{
    static atomic_int calls;
    return is_meant(place) && ++calls == setting("FAULT_CALL");
}

static void strike(void)
{
    kill(getpid(), setting("FAULT_SIGNAL"));
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    if (is_due("init")) strike();
    return PMPI_Init_thread(argc, argv, required, provided);
}

int MPI_Allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm)
{
    if (count == 3 && op == MPI_MAX && is_meant("epoch")) usleep(20000);
    return PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm);
}

ssize_t pwrite64(int fd, const void *buf, size_t n, off64_t offset)
{
    if (!is_due("write")) return syscall(SYS_pwrite64, fd, buf, n, offset);
    const ssize_t half = syscall(SYS_pwrite64, fd, buf, n / 2, offset);
    for (int i = setting("FAULT_SIGNAL") == SIGSTOP ? 1 : 3; i > 0; i--) strike();
    return half;
}

static atomic_bool has_begun;

void *mmap64(void *addr, size_t len, int prot, int flags, int fd, off64_t offset)
{
    if (has_begun && is_meant("map") && flags == (MAP_PRIVATE | MAP_ANONYMOUS)) return MAP_FAILED;
    return (void *)syscall(SYS_mmap, addr, len, prot, flags, fd, offset);
}

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    enum { FIRST_MOVE_TAG = 4 };
    const bool is_halo = datatype != MPI_BYTE;
    if (is_halo) has_begun = true;
    if (tag >= FIRST_MOVE_TAG && is_due("move")) strike();
    const char *crawl = getenv("FAULT_CRAWL");
    if (is_halo && crawl && access(crawl, F_OK) == 0) usleep(100000);
    if (is_halo && is_due("halo")) {
        int size;
        MPI_Type_size(datatype, &size);
        if (setting("FAULT_SIGNAL"))
            strike();
        else
            memset((void *)buf, 0, (size_t)count * size);
    }
    return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}
