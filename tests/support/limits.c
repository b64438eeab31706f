// Preloaded by test_limits.py, to see how a rank waits and to refuse it threads or memory.
//
// WATCH=team      Counts the parallel regions after which OpenMP's second thread spins.
// WATCH=polls     Counts the times that a rank polls MPI twice in vain without offering its CPU.
// MORE_THREADS=N  The process gets only so many beyond MPI's, as under ulimit -u.
// REALLOCS=N      realloc fails for large blocks after N of them, as when another job has taken
//                 what strict overcommit had left.
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <mpi.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { REGIONS = 20, LARGE_BYTES = 40000 };
static const double spinning_seconds = 100e-6; // of CPU time

// The program's own OpenMP runtime, whichever it is.
extern void GOMP_parallel(void (*body)(void *), void *data, unsigned threads, unsigned flags);
extern int omp_get_thread_num(void);

extern void *__libc_realloc(void *block, size_t bytes); // NOLINT(*-reserved-identifier,cert-dcl*)

static bool watches(const char *what)
{
    const char *watch = getenv("WATCH");
    return watch && strcmp(watch, what) == 0;
}

// What follows a label in a file of /proc.
static const char *read_field(const char *path, const char *label, char text[4096])
{
    const int file = open(path, O_RDONLY);
    const ssize_t length = read(file, text, 4095);
    if (length <= 0) abort();
    close(file);
    text[length] = '\0';
    return strstr(text, label) + strlen(label);
}

typedef struct {
    char status[64];
    clockid_t clock;
    double seconds; // on its clock, at the end of the region
} second_thread;

static double cpu_seconds(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void introduce(void *data)
{
    second_thread *thread = data;
    if (omp_get_thread_num() != 1) return;
    snprintf(thread->status, sizeof thread->status, "/proc/self/task/%ld/status",
             syscall(SYS_gettid));
    pthread_getcpuclockid(pthread_self(), &thread->clock);
    thread->seconds = cpu_seconds(thread->clock);
}

// By the thread's own CPU time, so the machine's load makes no difference.
static bool spins_after_region(void)
{
    second_thread thread;
    GOMP_parallel(introduce, &thread, 2, 0);
    for (char text[4096];; usleep(100)) {
        const bool sleeps = *read_field(thread.status, "State:\t", text) == 'S';
        if (cpu_seconds(thread.clock) - thread.seconds > spinning_seconds) return true;
        if (sleeps) return false;
    }
}

// A board is still there for the sum of its digest.
static void watch_team(MPI_Datatype type, MPI_Op operation)
{
    if (type != MPI_UINT64_T || operation != MPI_SUM || !watches("team")) return;
    int spins = 0;
    for (int i = 0; i < REGIONS; i++) spins += spins_after_region();
    fprintf(stderr, "spins: %d of %d\n", spins, REGIONS);
}

static atomic_bool planned;
static atomic_long vain_polls, greedy_polls;
static _Thread_local bool holds_cpu; // since a poll in vain

int MPI_Allreduce(const void *mine, void *result, int count, MPI_Datatype type, MPI_Op operation,
                  MPI_Comm comm)
{
    watch_team(type, operation);
    return PMPI_Allreduce(mine, result, count, type, operation, comm);
}

int MPI_Iallreduce(const void *mine, void *result, int count, MPI_Datatype type, MPI_Op operation,
                   MPI_Comm comm, MPI_Request *request)
{
    watch_team(type, operation);
    if (type == MPI_DOUBLE) planned = true; // the memory check, after the survey of the CPUs
    return PMPI_Iallreduce(mine, result, count, type, operation, comm, request);
}

int MPI_Testany(int count, MPI_Request *requests, int *index, int *done, MPI_Status *status)
{
    const int code = PMPI_Testany(count, requests, index, done, status);
    const bool in_vain = planned && !*done;
    vain_polls += in_vain;
    greedy_polls += in_vain && holds_cpu;
    holds_cpu = in_vain;
    return code;
}

int sched_yield(void)
{
    holds_cpu = false;
    return (int)syscall(SYS_sched_yield);
}

int MPI_Finalize(void)
{
    if (watches("polls")) fprintf(stderr, "spins: %ld of %ld\n", greedy_polls, vain_polls);
    return PMPI_Finalize();
}

static long most_threads = LONG_MAX;

static long count_threads(void)
{
    char text[4096];
    return strtol(read_field("/proc/self/status", "Threads:", text), NULL, 10);
}

int MPI_Init_thread(int *argc, char ***argv, int level, int *provided)
{
    const int code = PMPI_Init_thread(argc, argv, level, provided);
    const char *more = getenv("MORE_THREADS");
    if (more) most_threads = count_threads() + strtol(more, NULL, 10);
    return code;
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attr, void *(*start_routine)(void *),
                   void *arg)
{
    if (count_threads() >= most_threads) return EAGAIN;
    __typeof__(pthread_create) *create = dlsym(RTLD_NEXT, "pthread_create");
    return create(thread, attr, start_routine, arg);
}

void *realloc(void *ptr, size_t size)
{
    static atomic_long large_blocks;
    const char *most = size >= LARGE_BYTES ? getenv("REALLOCS") : NULL;
    if (!most) return __libc_realloc(ptr, size);
    const long beyond = ++large_blocks - strtol(most, NULL, 10);
    if (beyond == 1) fputs("refused\n", stderr);
    return beyond > 0 ? NULL : __libc_realloc(ptr, size);
}
