#include "base/mpi/wait.h"

#include "base/os/cpus.h"
#include "base/os/wall.h"

#include <math.h>
#include <sched.h>
#include <stdatomic.h>

enum { SPINS_BEFORE_YIELD = 256 };
static const double spin_seconds = 1, nap_seconds = 1e-3, shortest_nap = 10e-6;

static struct {
    // A ticket lock is fair, so a thread that polls can't starve one that has something to send.
    // The release of `serving` pairs with the next holder's acquire; `tickets` orders nothing.
    atomic_uint tickets, serving;
    wait_watchdog *watchdog;
    void *context;
    // These two are relaxed, because they only serve a warning.
    atomic_int writers;
    _Atomic double written_at;
    atomic_bool oversubscribed; // relaxed: it only says how to wait
} process;

void wait_lock_mpi(void)
{
    unsigned ticket = atomic_fetch_add_explicit(&process.tickets, 1, memory_order_relaxed);
    int spins = 0;
    while (atomic_load_explicit(&process.serving, memory_order_acquire) != ticket) {
        if (spins == SPINS_BEFORE_YIELD) {
            sched_yield();
        } else {
            cpus_relax();
            spins++;
        }
    }
}

bool wait_try_lock_mpi(void)
{
    unsigned ticket = atomic_load_explicit(&process.serving, memory_order_acquire);
    return atomic_compare_exchange_strong_explicit(&process.tickets, &ticket, ticket + 1,
                                                   memory_order_relaxed, memory_order_relaxed);
}

void wait_unlock_mpi(void)
{
    atomic_fetch_add_explicit(&process.serving, 1, memory_order_release);
}

static bool test_any(MPI_Request *requests, int count, int *index, MPI_Status *status, double since)
{
    int done;
    wait_lock_mpi();
    MPI_Testany(count, requests, index, &done, status);
    if (process.watchdog) process.watchdog(process.context, since);
    wait_unlock_mpi();
    return done;
}

bool wait_test(MPI_Request *request, double since)
{
    return test_any(request, 1, &(int){0}, MPI_STATUS_IGNORE, since);
}

void wait_note_oversubscribed(void)
{
    atomic_store_explicit(&process.oversubscribed, true, memory_order_relaxed);
}

int wait_for_any(MPI_Request *requests, int count, MPI_Status *status, bool oversubscribed)
{
    int index;
    if (HALOLIFE_SIMULATED) { // where each test costs simulated time, and a rank has one thread
        MPI_Waitany(count, requests, &index, status);
        return index;
    }
    for (const double since = wall_now(); !test_any(requests, count, &index, status, since);) {
        if (wall_now() - since > spin_seconds)
            wall_nap(nap_seconds);
        else if (oversubscribed ||
                 atomic_load_explicit(&process.oversubscribed, memory_order_relaxed))
            sched_yield();
    }
    return index;
}

double wait_nap_length(double quiet_since)
{
    return fmin((wall_now() - quiet_since) / 4, nap_seconds);
}

void wait_back_off(double quiet_since)
{
    const double nap = wait_nap_length(quiet_since);
    if (nap < shortest_nap)
        sched_yield();
    else
        wall_nap(nap);
}

void wait_with_backoff(MPI_Request *request)
{
    for (const double since = wall_now(); !wait_test(request, since);) wait_back_off(since);
}

void wait_set_watchdog(wait_watchdog *watchdog, void *context)
{
    process.watchdog = watchdog;
    process.context = context;
}

bool wait_has_watchdog(void)
{
    return process.watchdog;
}

void wait_poll_watchdog(void)
{
    if (!process.watchdog || !wait_try_lock_mpi()) return;
    process.watchdog(process.context, wall_now());
    wait_unlock_mpi();
}

static void count_writer(int change)
{
    atomic_store_explicit(&process.written_at, wall_now(), memory_order_relaxed);
    atomic_fetch_add_explicit(&process.writers, change, memory_order_relaxed);
}

void wait_begin_write(void)
{
    count_writer(1);
}

void wait_end_write(void)
{
    count_writer(-1);
}

double wait_writing_since(void)
{
    if (atomic_load_explicit(&process.writers, memory_order_relaxed) == 0) return INFINITY;
    return atomic_load_explicit(&process.written_at, memory_order_relaxed);
}
