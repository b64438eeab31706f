// The clock between ranks. A round is one non-blocking reduction of every rank's minimum. Its
// outcome is old when it arrives, which is safe because times only grow.
#include "base/integer.h"
#include "base/mpi/wait.h"
#include "sync/state.h"

#include <string.h>

static void make_offer(sync_clock *clock, bool stalled)
{
    // `running` is read before `stopped`. An asset that fails stops the run and then leaves, so a
    // rank that reports it gone also reports the stop.
    clock->offer[ROUND_ALL_LEFT] = atomic_load(&clock->running) == 0;
    clock->offer[ROUND_TIME] = clock_minimum(clock, INT64_MIN);
    clock->offer[ROUND_UNSTOPPED] = event_count(&clock->stopped) == 0;
    clock->offer[ROUND_UNSTALLED] = !stalled;
}

void rounds_start(sync_clock *clock, bool stalled)
{
    make_offer(clock, stalled);
    if (clock->ranks == 1) {
        memcpy(clock->outcome, clock->offer, sizeof clock->outcome);
        return;
    }
    if (clock->transport) transport_flush(clock->transport);
    wait_lock_mpi();
    MPI_Iallreduce(clock->offer, clock->outcome, ROUND_VALUES, MPI_INT64_T, MPI_MIN,
                   clock->config.comm, &clock->round);
    wait_unlock_mpi();
}

void rounds_apply(sync_clock *clock)
{
    if (!clock->outcome[ROUND_UNSTOPPED] || !clock->outcome[ROUND_UNSTALLED]) clock_stop(clock);
    atomic_store(&clock->known_minimum, clock->outcome[ROUND_TIME]);
    clock_raise(clock, clock->outcome[ROUND_TIME]);
}

// Rounds driven by the assets

static bool try_lock_rounds(sync_clock *clock)
{
    return !atomic_exchange(&clock->rounds_locked, true);
}

static void unlock_rounds(sync_clock *clock)
{
    atomic_store(&clock->rounds_locked, false);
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
        rounds_start(clock, false);
}

static void complete_round(sync_clock *clock)
{
    if (clock->round == MPI_REQUEST_NULL) rounds_start(clock, false);
    wait_for_request(&clock->round, clock->config.oversubscribed);
    rounds_apply(clock);
}

void rounds_offer(sync_clock *clock)
{
    if (!offer_is_due(clock) || !try_lock_rounds(clock)) return;
    start_round_if_due(clock);
    unlock_rounds(clock);
}

bool rounds_try_complete(sync_clock *clock, int64_t tick)
{
    if (!try_lock_rounds(clock)) return false;
    if (event_count(&clock->ticks) < tick) {
        complete_round(clock);
        start_round_if_due(clock);
    }
    unlock_rounds(clock);
    return true;
}

void rounds_finish(sync_clock *clock)
{
    while (clock->round != MPI_REQUEST_NULL || more_rounds(clock)) complete_round(clock);
}
