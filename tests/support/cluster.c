// Preloaded into halolife, this stands for the software of a cluster, as CLUSTER names it:
//   lustre    MPI-IO can't open our files. Each pwrite is told on standard error.
//   ucx       UCX was built for one thread at a time
//   no-mpi    MPI must not start
//   levels    MPI tells the thread level asked for, and aborts if its callers go beyond that
//   single    MPI provides MPI_THREAD_SINGLE alone
//   thief     libraries take SIGHUP as they load, and all signals in MPI_Init and again later
//   cray      MPI aborts if it finds the description of a step from Slurm's plugin for Cray
#include <dlfcn.h>
#include <errno.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is(const char *name)
{
    const char *cluster = getenv("CLUSTER");
    return cluster && strcmp(cluster, name) == 0;
}

// The next definition of a function, which may be in faults.c.
#define NEXT(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

int MPI_File_open(MPI_Comm comm, const char *filename, int amode, MPI_Info info, MPI_File *fh)
{
    if (is("lustre") && strncmp(filename, "/proc/", 6) == 0) return MPI_ERR_FILE;
    return PMPI_File_open(comm, filename, amode, info, fh);
}

ssize_t pwrite64(int fd, const void *buf, size_t n, off64_t offset)
{
    if (is("lustre")) fprintf(stderr, "pwrite %d %jd %zu\n", getpid(), (intmax_t)offset, n);
    return NEXT(pwrite64)(fd, buf, n, offset);
}

// The start of ucp_worker_attr_t.
typedef struct {
    uint64_t field_mask;
    enum { UCX_SINGLE, UCX_SERIALIZED, UCX_MULTI } thread_mode;
} worker_attributes;

int ucp_worker_query(void *worker, worker_attributes *attributes)
{
    int (*real)(void *, worker_attributes *) =
        dlsym(dlopen("libucp.so.0", RTLD_LAZY), "ucp_worker_query");
    const int status = real(worker, attributes);
    if (is("ucx") && attributes->thread_mode == UCX_MULTI) attributes->thread_mode = UCX_SINGLE;
    return status;
}

static void swallow(int number)
{
    (void)number;
}

static void steal_signals(void)
{
    static const int wanted[] = {SIGUSR1, SIGHUP, SIGTERM, SIGINT};
    for (size_t i = 0; is("thief") && i < sizeof wanted / sizeof *wanted; i++)
        signal(wanted[i], swallow);
}

__attribute__((constructor)) static void load(void)
{
    if (is("thief") && strcmp(program_invocation_short_name, "halolife") == 0)
        signal(SIGHUP, swallow);
}

static int level;
static pthread_t main_thread;

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    static const char *const names[] = {[MPI_THREAD_SINGLE] = "single",
                                        [MPI_THREAD_FUNNELED] = "funneled",
                                        [MPI_THREAD_SERIALIZED] = "serialized",
                                        [MPI_THREAD_MULTIPLE] = "multiple"};
    if (is("no-mpi") || (is("cray") && getenv("PALS_APINFO"))) abort();
    if (is("levels")) fprintf(stderr, "%s\n", names[required]);
    level = is("single") ? MPI_THREAD_SINGLE : required;
    main_thread = pthread_self();
    steal_signals();
    return NEXT(MPI_Init_thread)(argc, argv, level, provided);
}

// Lingers inside the call, so that another thread has the time to run into it.
static void check_caller(void)
{
    static atomic_int inside;
    if (!is("levels")) return;
    if (level < MPI_THREAD_SERIALIZED && !pthread_equal(pthread_self(), main_thread)) abort();
    if (inside++ > 0) abort();
    usleep(20);
    inside--;
}

int MPI_Irecv(void *buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    check_caller();
    if (datatype != MPI_BYTE) steal_signals();
    return PMPI_Irecv(buf, count, datatype, source, tag, comm, request);
}

int MPI_Testany(int count, MPI_Request array_of_requests[], int *index, int *flag,
                MPI_Status *status)
{
    check_caller();
    return PMPI_Testany(count, array_of_requests, index, flag, status);
}

int MPI_Iallreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                   MPI_Comm comm, MPI_Request *request)
{
    check_caller();
    return PMPI_Iallreduce(sendbuf, recvbuf, count, datatype, op, comm, request);
}

double MPI_Wtime(void)
{
    check_caller();
    return PMPI_Wtime();
}
