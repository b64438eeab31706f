// The thread beside the assets: it runs the rounds between ranks and watches for stalls.
#include "sync/state.h"

#include "base/wait.h"
#include "base/wall.h"

#include <math.h>
#include <sched.h>

static const double shortest_nap = 10e-6, longest_nap = 1e-3;
static const double longest_pause = 0.05; // between rounds, so that a stop gets through
static const double shortest_standstill = 0.02;

typedef struct {
    int64_t minimum;
    bool stopped;
    double since;    // when either last changed
    double awake_at; // when the supervisor last ran
} job_progress;

// A supervisor that comes back later than `due` has stood still with its whole process, as in a
// suspended job. No asset could move in that time, so it counts against none.
static void excuse_standstill(sync_clock *clock, job_progress *progress, double due)
{
    const double now = wall_now(), late = now - fmax(due, progress->awake_at);
    progress->awake_at = now;
    if (late < shortest_standstill) return;
    progress->since = fmin(now, progress->since + late);
    for (int i = 0; i < clock->config.assets; i++) {
        _Atomic double *free_since = &clock->assets[i].free_since;
        double old = atomic_load_explicit(free_since, memory_order_relaxed);
        if (old < now) // and if the asset has just set it, that stands
            atomic_compare_exchange_strong_explicit(free_since, &old, fmin(now, old + late),
                                                    memory_order_relaxed, memory_order_relaxed);
    }
}

// Sleeps until this rank has something new to offer, and says so, or until the deadline.
static bool await_news(sync_clock *clock, double deadline)
{
    int64_t offered = clock->offer[ROUND_TIME];
    bool can_move = clock->ranks > 1 && offered < CLOCK_GONE;
    if (can_move) atomic_store(&clock->worth_offering, offered + 1);
    for (;;) {
        uint32_t ticket = event_enlist(&clock->news, 1);
        if ((can_move && clock_minimum(clock, offered + 1) > offered) ||
            atomic_load(&clock->running) == 0 ||
            (clock->offer[ROUND_UNSTOPPED] && event_count(&clock->stopped)))
            return true;
        if (wall_now() >= deadline) return false;
        event_sleep(&clock->news, 1, ticket, deadline);
    }
}

// MPI_Wait would spin. Naps grow with the quiet, so they add a fraction to a wait of any length.
static void poll_round(sync_clock *clock, job_progress *progress, double quiet_since)
{
    for (const double since = wall_now(); !wait_test(&clock->round, since);) {
        double nap = fmin((wall_now() - quiet_since) / 4, longest_nap);
        if (nap < shortest_nap)
            sched_yield();
        else
            wall_nap(nap);
        excuse_standstill(clock, progress, 0);
    }
}

// After a stop, the run is held up by every asset that hasn't left, wherever it stands.
static int find_stalled(const sync_clock *clock, const job_progress *progress)
{
    double cutoff = progress->awake_at - clock->config.stall_timeout;
    if (clock->config.stall_timeout <= 0 || progress->since > cutoff) return -1;
    for (int i = 0; i < clock->config.assets; i++) {
        const clock_asset *asset = &clock->assets[i];
        if ((progress->stopped || atomic_load(&asset->held) == progress->minimum) &&
            atomic_load_explicit(&asset->free_since, memory_order_relaxed) < cutoff)
            return i;
    }
    return -1;
}

bool clock_supervise(sync_clock *clock, int *stalled)
{
    double timeout = clock->config.stall_timeout, quiet_since = wall_now(), due = 0;
    job_progress progress = {atomic_load(&clock->known_minimum), false, quiet_since, quiet_since};
    double look_every = timeout > 0 ? fmin(timeout / 16, longest_pause) : longest_pause;
    for (;;) {
        excuse_standstill(clock, &progress, due);
        *stalled = find_stalled(clock, &progress);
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
        // Only the ranks that hold up the run put off the next round: the others wait inside it.
        bool holding = !clock->offer[ROUND_ALL_LEFT] &&
                       (progress.stopped || clock->offer[ROUND_TIME] == progress.minimum);
        due = holding ? progress.awake_at + look_every : 0;
        if (holding && await_news(clock, now + look_every)) quiet_since = wall_now();
    }
}
