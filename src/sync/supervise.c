// The thread beside the assets: it runs the rounds between ranks and watches for stalls.
#include "sync/state.h"

#include "base/wait.h"
#include "base/wall.h"

#include <math.h>
#include <sched.h>

static const double shortest_nap = 10e-6, longest_nap = 1e-3;
static const double longest_pause = 0.05; // between rounds, so that a stop gets through

typedef struct {
    int64_t minimum;
    bool stopped;
    double since; // when either last changed
} job_progress;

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
static void poll_round(sync_clock *clock, double quiet_since)
{
    for (const double since = wall_now(); !wait_test(&clock->round, since);) {
        double nap = fmin((wall_now() - quiet_since) / 4, longest_nap);
        if (nap < shortest_nap)
            sched_yield();
        else
            wall_nap(nap);
    }
}

// After a stop, the run is held up by every asset that hasn't left, wherever it stands.
static int find_stalled(const sync_clock *clock, const job_progress *progress)
{
    double cutoff = wall_now() - clock->config.stall_timeout;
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
    job_progress progress = {.minimum = atomic_load(&clock->known_minimum), .since = wall_now()};
    double timeout = clock->config.stall_timeout, quiet_since = progress.since;
    double look_every = timeout > 0 ? fmin(timeout / 16, longest_pause) : longest_pause;
    for (;;) {
        *stalled = find_stalled(clock, &progress);
        rounds_start(clock, *stalled >= 0);
        if (clock->ranks > 1) poll_round(clock, quiet_since);
        rounds_apply(clock);
        if (!clock->outcome[ROUND_UNSTALLED]) return false;
        if (clock->outcome[ROUND_ALL_LEFT]) return true;

        job_progress now = {clock->outcome[ROUND_TIME], !clock->outcome[ROUND_UNSTOPPED],
                            wall_now()};
        if (now.minimum != progress.minimum || now.stopped != progress.stopped) {
            progress = now;
            quiet_since = now.since;
        }
        // Only the ranks that hold up the run put off the next round: the others wait inside it.
        bool holding = !clock->offer[ROUND_ALL_LEFT] &&
                       (progress.stopped || clock->offer[ROUND_TIME] == progress.minimum);
        if (holding && await_news(clock, now.since + look_every)) quiet_since = wall_now();
    }
}
