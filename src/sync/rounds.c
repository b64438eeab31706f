// The clock between ranks. A round is one non-blocking reduction of every rank's minimum. Its
// outcome is old when it arrives, which is safe because times only grow.
#include "base/integer.h"
#include "sync/state.h"

#include <math.h>
#include <sched.h>
#include <string.h>
#include <time.h>

static const double shortest_nap = 10e-6, longest_nap = 2e-3;

static void make_offer(sync_clock *clock, bool stalled)
{
    // Read before the stop: an asset that fails stops the run and then leaves.
    clock->offer[ROUND_ALL_LEFT] = atomic_load(&clock->running) == 0;
    clock->offer[ROUND_TIME] = clock_minimum(clock, INT64_MIN);
    clock->offer[ROUND_UNSTOPPED] = event_count(&clock->stopped) == 0;
    clock->offer[ROUND_UNSTALLED] = !stalled;
}

static void start_round(sync_clock *clock, bool stalled)
{
    make_offer(clock, stalled);
    MPI_Iallreduce(clock->offer, clock->outcome, ROUND_VALUES, MPI_INT64_T, MPI_MIN,
                   clock->config.comm, &clock->round);
}

static void apply_outcome(sync_clock *clock)
{
    if (!clock->outcome[ROUND_UNSTOPPED] || !clock->outcome[ROUND_UNSTALLED]) clock_stop(clock);
    atomic_store(&clock->known_minimum, clock->outcome[ROUND_TIME]);
    clock_raise(clock, clock->outcome[ROUND_TIME]);
}

// Rounds driven by the assets

static bool take_floor(sync_clock *clock)
{
    return !atomic_exchange(&clock->talking, true);
}

static void yield_floor(sync_clock *clock)
{
    atomic_store(&clock->talking, false);
    event_wake(&clock->ticks);
}

// All ranks see the same outcomes, so they agree on which round is the last.
static bool more_rounds(const sync_clock *clock)
{
    return !clock->outcome[ROUND_ALL_LEFT] && clock_core(clock) < clock->end;
}

// A round that starts when half the delay is used up has the other half in which to arrive.
static bool offer_is_due(sync_clock *clock)
{
    int64_t known = atomic_load(&clock->known_minimum);
    int64_t wanted = known + min64(divide_up(clock->config.max_delay, 2), INT64_MAX - known);
    return clock_minimum(clock, wanted) >= wanted;
}

static void start_round_if_due(sync_clock *clock)
{
    if (clock->round == MPI_REQUEST_NULL && more_rounds(clock) && offer_is_due(clock))
        start_round(clock, false);
}

static void complete_round(sync_clock *clock)
{
    if (clock->round == MPI_REQUEST_NULL) start_round(clock, false);
    MPI_Wait(&clock->round, MPI_STATUS_IGNORE);
    apply_outcome(clock);
}

void rounds_offer(sync_clock *clock)
{
    if (!offer_is_due(clock) || !take_floor(clock)) return;
    start_round_if_due(clock);
    yield_floor(clock);
}

bool rounds_take_turn(sync_clock *clock, int64_t tick)
{
    if (!take_floor(clock)) return false;
    if (event_count(&clock->ticks) < tick) {
        complete_round(clock);
        start_round_if_due(clock);
    }
    yield_floor(clock);
    return true;
}

void rounds_finish(sync_clock *clock)
{
    while (clock->round != MPI_REQUEST_NULL || more_rounds(clock)) complete_round(clock);
}

// Rounds driven by a supervisor

typedef struct {
    int64_t minimum;
    bool stopped;
    double since; // when either last changed
} job_progress;

// Sleeps until this rank has something new to offer, or the deadline.
static void await_news(sync_clock *clock, double deadline)
{
    int64_t offered = clock->offer[ROUND_TIME];
    int64_t wanted = offered + (offered < CLOCK_GONE);
    atomic_store(&clock->worth_offering, wanted);
    uint32_t ticket = event_enlist(&clock->news, 1);
    bool moved = clock->ranks > 1 && offered < CLOCK_GONE && clock_minimum(clock, wanted) >= wanted;
    bool left = !clock->offer[ROUND_ALL_LEFT] && atomic_load(&clock->running) == 0;
    if (!moved && !left) event_sleep(&clock->news, 1, ticket, deadline);
}

// MPI_Wait would spin. Naps grow with the quiet, so they add a fraction to a wait of any length.
static double nap_length(const job_progress *progress)
{
    return fmin((event_now() - progress->since) / 4, longest_nap);
}

static void poll_round(sync_clock *clock, const job_progress *progress)
{
    for (;;) {
        int done;
        MPI_Test(&clock->round, &done, MPI_STATUS_IGNORE);
        if (done) return;
        double nap = nap_length(progress);
        if (nap < shortest_nap)
            sched_yield();
        else
            nanosleep(&(struct timespec){.tv_nsec = (long)(nap * 1e9)}, NULL);
    }
}

// After a stop, the run is held up by every asset that hasn't left, wherever it stands.
static int find_stalled(const sync_clock *clock, const job_progress *progress)
{
    double cutoff = event_now() - clock->config.stall_timeout;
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
    job_progress progress = {.minimum = atomic_load(&clock->known_minimum), .since = event_now()};
    double timeout = clock->config.stall_timeout;
    double look_every = timeout > 0 ? fmax(timeout / 16, 100e-6) : INFINITY;
    for (;;) {
        *stalled = find_stalled(clock, &progress);
        if (clock->ranks > 1) {
            start_round(clock, *stalled >= 0);
            poll_round(clock, &progress);
        } else {
            make_offer(clock, *stalled >= 0);
            memcpy(clock->outcome, clock->offer, sizeof clock->outcome);
        }
        apply_outcome(clock);
        if (!clock->outcome[ROUND_UNSTALLED]) return false;
        if (clock->outcome[ROUND_ALL_LEFT]) return true;

        job_progress now = {clock->outcome[ROUND_TIME], !clock->outcome[ROUND_UNSTOPPED],
                            event_now()};
        if (now.minimum != progress.minimum || now.stopped != progress.stopped) progress = now;
        // Only the ranks that hold the clock delay the next round: the others wait inside it.
        if (clock->ranks == 1)
            await_news(clock, now.since + look_every);
        else if (clock->offer[ROUND_TIME] == progress.minimum)
            await_news(clock, now.since + longest_nap);
    }
}
