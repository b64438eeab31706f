// The supervisor runs the rounds between ranks, drives the transport, and detects stalls.
#include "sync/state.h"

#include "base/mpi/wait.h"
#include "base/os/wall.h"

#include <math.h>

static const double longest_pause = 0.05; // between rounds, so that a stop gets through
static const double shortest_suspension = 0.02;

typedef struct {
    int64_t minimum;
    bool stopped;
    double since;    // when either last changed
    double awake_at; // when the supervisor last ran
} job_progress;

// If the supervisor wakes much later than `due`, its whole process was stopped, as in a suspended
// job. No asset could move in that time, so the stall timeout doesn't count it.
static void discount_suspension(sync_clock *clock, job_progress *progress, double due)
{
    const double now = wall_now(), late = now - fmax(due, progress->awake_at);
    progress->awake_at = now;
    if (late < shortest_suspension) return;
    progress->since = fmin(now, progress->since + late);
    for (int i = 0; i < clock->config.assets; i++) {
        _Atomic double *runnable_since = &clock->assets[i].runnable_since;
        double old = atomic_load_explicit(runnable_since, memory_order_relaxed);
        if (old < now) // a newer store by the asset wins
            atomic_compare_exchange_strong_explicit(runnable_since, &old, fmin(now, old + late),
                                                    memory_order_relaxed, memory_order_relaxed);
    }
}

// Sleeps until this rank has something new for a round, or returns false at the deadline.
static bool await_progress(sync_clock *clock, double deadline, double quiet_since)
{
    int64_t offered = clock->offer[ROUND_TIME];
    bool can_move = clock->ranks > 1 && offered < CLOCK_GONE;
    if (can_move) atomic_store(&clock->notify_at, offered + 1);
    for (;;) {
        uint32_t ticket = event_prepare_wait(&clock->progress, 1);
        if ((can_move && clock_minimum(clock, offered + 1) > offered) ||
            atomic_load(&clock->running) == 0 ||
            (clock->offer[ROUND_UNSTOPPED] && event_count(&clock->stopped)))
            return true;
        if (wall_now() >= deadline) return false;
        double wake_at = deadline;
        if (clock->transport) {
            if (transport_serve(clock->transport)) quiet_since = wall_now();
            wake_at = fmin(deadline, wall_now() + wait_nap_length(quiet_since));
        }
        event_sleep(&clock->progress, 1, ticket, wake_at);
    }
}

// Waits for the round by polling with naps, because MPI_Wait would spin.
static void poll_round(sync_clock *clock, job_progress *progress, double quiet_since)
{
    for (const double since = wall_now(); !wait_test(&clock->round, since);) {
        if (clock->transport && transport_serve(clock->transport)) quiet_since = wall_now();
        wait_back_off(quiet_since);
        discount_suspension(clock, progress, 0);
    }
}

// An asset has stalled if it holds up the run for the whole timeout. After a stop, every asset that
// hasn't left holds it up, whatever its time. Returns the asset's index, or -1.
static int find_stalled(const sync_clock *clock, const job_progress *progress)
{
    const double timeout = atomic_load(&clock->stall_timeout),
                 cutoff = progress->awake_at - timeout;
    if (timeout <= 0 || progress->since > cutoff) return -1;
    for (int i = 0; i < clock->config.assets; i++) {
        const clock_asset *asset = &clock->assets[i];
        if ((progress->stopped || atomic_load(&asset->published) == progress->minimum) &&
            atomic_load_explicit(&asset->runnable_since, memory_order_relaxed) < cutoff)
            return i;
    }
    return -1;
}

// The timeout restarts, to give the asset time to return from its call.
static bool handle_stall(sync_clock *clock, int asset)
{
    if (!clock->on_stall) return false;
    atomic_store_explicit(&clock->assets[asset].runnable_since, wall_now(), memory_order_relaxed);
    return clock->on_stall(clock->stall_context, asset);
}

static bool supervise(sync_clock *clock, int *stalled)
{
    double timeout = clock->config.stall_timeout, quiet_since = wall_now(), due = 0;
    job_progress progress = {atomic_load(&clock->known_minimum), false, quiet_since, quiet_since};
    double check_every = timeout > 0 ? fmin(timeout / 16, longest_pause) : longest_pause;
    for (;;) {
        discount_suspension(clock, &progress, due);
        *stalled = find_stalled(clock, &progress);
        if (*stalled >= 0 && handle_stall(clock, *stalled)) *stalled = -1;
        rounds_start(clock, *stalled >= 0);
        if (clock->ranks > 1) poll_round(clock, &progress, quiet_since);
        rounds_apply(clock);
        if (!clock->outcome[ROUND_UNSTALLED]) return false;
        if (clock->outcome[ROUND_ALL_LEFT]) return true;

        const double now = wall_now();
        const bool stopped = !clock->outcome[ROUND_UNSTOPPED];
        if (clock->outcome[ROUND_TIME] != progress.minimum || stopped != progress.stopped) {
            progress = (job_progress){clock->outcome[ROUND_TIME], stopped, now, progress.awake_at};
            quiet_since = now;
        }
        // Only the ranks that hold up the run delay the next round. The others wait inside it.
        bool holding = !clock->offer[ROUND_ALL_LEFT] &&
                       (progress.stopped || clock->offer[ROUND_TIME] == progress.minimum);
        due = holding ? progress.awake_at + check_every : 0;
        if (holding && await_progress(clock, now + check_every, quiet_since))
            quiet_since = wall_now();
    }
}

bool clock_supervise(sync_clock *clock, int *stalled)
{
    if (clock->transport) transport_open(clock->transport);
    const bool unstalled = supervise(clock, stalled);
    if (clock->transport) transport_close(clock->transport);
    return unstalled;
}
