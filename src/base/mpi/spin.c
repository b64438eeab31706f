// LLVM's runtime has a call for that. libgomp has none, and reads OMP_WAIT_POLICY as it is loaded,
// before MPI can tell how many ranks share the CPUs. But it spins only 100 times, not 300,000,
// while the process has more OpenMP threads than CPUs. So we start a second team, which sleeps.
#include "base/mpi/spin.h"

#include "base/mpi/ranks.h"
#include "base/os/threads.h"

#include <omp.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

// NOLINTBEGIN(readability-redundant-declaration): LLVM's omp.h has them, but not as weak
extern int kmp_get_blocktime(void) __attribute__((weak));
extern void kmp_set_blocktime(int milliseconds) __attribute__((weak));
// NOLINTEND(readability-redundant-declaration)

enum { SPARE_THREADS = 4 }; // that the system must allow beside the idle ones

struct spin_ban {
    int blocktime; // the value to restore
    int idle_threads;
    pthread_t leader; // of the idle team
    sem_t started, lifted;
};

// libgomp counts the CPUs once, as it loads. MPI_Init may later bind the rank to fewer.
static int libgomp_cpus;

__attribute__((constructor)) static void count_libgomp_cpus(void)
{
    if (!kmp_set_blocktime) libgomp_cpus = omp_get_num_procs();
}

static bool user_has_chosen(void)
{
    return getenv("OMP_WAIT_POLICY") ||
           (kmp_set_blocktime ? getenv("KMP_BLOCKTIME") || getenv("KMP_LIBRARY")
                              : getenv("GOMP_SPINCOUNT") != NULL);
}

static void *await_post(void *semaphore)
{
    while (sem_wait(semaphore) != 0) continue; // after a signal
    return NULL;
}

// Collective. libgomp ends the process if it can't start a thread, as under ulimit -u. So all ranks
// first start as many plain threads, and keep them until the others have theirs.
static bool node_allows_threads(MPI_Comm node, int count)
{
    pthread_t *threads = count ? calloc(count, sizeof *threads) : NULL;
    sem_t released;
    sem_init(&released, 0, 0);
    int started = 0;
    while (threads && started < count &&
           pthread_create(&threads[started], NULL, await_post, &released) == 0)
        started++;
    ranks_barrier(node);
    for (int i = 0; i < started; i++) sem_post(&released);
    for (int i = 0; i < started; i++) pthread_join(threads[i], NULL);
    sem_destroy(&released);
    free(threads);
    return started == count;
}

// libgomp keeps the team's threads until the one that started them ends.
static void *lead_idle_team(void *argument)
{
    spin_ban *ban = argument;
    omp_set_dynamic(false);
#pragma omp parallel num_threads(ban->idle_threads)
#pragma omp master
    sem_post(&ban->started);
    return await_post(&ban->lifted);
}

static spin_ban *start_idle_team(int threads)
{
    spin_ban *ban = malloc(sizeof *ban);
    if (!ban) return NULL;
    ban->idle_threads = threads;
    sem_init(&ban->started, 0, 0);
    sem_init(&ban->lifted, 0, 0);
    if (pthread_create(&ban->leader, NULL, lead_idle_team, ban) != 0) {
        free(ban);
        return NULL;
    }
    await_post(&ban->started);
    return ban;
}

static spin_ban *end_blocktime(void)
{
    spin_ban *ban = kmp_get_blocktime() > 0 ? malloc(sizeof *ban) : NULL;
    if (!ban) return NULL;
    ban->blocktime = kmp_get_blocktime();
    kmp_set_blocktime(0);
    return ban;
}

spin_ban *spin_forbid(MPI_Comm node, bool oversubscribed, int threads, double spare_addresses)
{
    const bool wanted = oversubscribed && threads > 1 && !user_has_chosen();
    // The two teams must exceed the CPUs by one, and libgomp doesn't count the idle team's leader.
    const int idle = libgomp_cpus - threads + 2, tried = idle + SPARE_THREADS;
    const double stacks =
        tried * threads_default_stack_bytes() + idle * threads_openmp_stack_bytes();
    const bool needs_team = wanted && threads <= libgomp_cpus && stacks <= spare_addresses;
    if (node_allows_threads(node, needs_team ? tried : 0) && needs_team)
        return start_idle_team(idle);
    return wanted && kmp_set_blocktime ? end_blocktime() : NULL;
}

void spin_allow(spin_ban *ban)
{
    if (!ban) return;
    if (kmp_set_blocktime) {
        kmp_set_blocktime(ban->blocktime);
    } else {
        sem_post(&ban->lifted);
        pthread_join(ban->leader, NULL);
    }
    free(ban);
}
