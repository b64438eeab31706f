// The clock's private state. Atomics are sequentially consistent unless a comment says otherwise:
// if two threads each write one and then read the other's, at least one sees the change.
#pragma once

#include "base/os/pool.h"
#include "sync/clock.h"
#include "sync/ports/transport.h"
#include "sync/trace.h"

#include <stdalign.h>

#define CLOCK_GONE INT64_MAX // the time of an asset that no longer holds the clock

// The sums are of each lag minus the first, so that a small variance isn't lost to rounding.
typedef struct {
    int64_t steps, violations, first, max;
    double sum, squares;
} lag_sums;

typedef struct {
    // The asset's time, as other threads see it. Its thread stores it and then checks for sleepers
    // on `ticks` or `progress`. A sleeper calls event_prepare_wait and then loads it.
    alignas(CACHE_LINES) _Atomic int64_t published;

    // The wall time since which the asset has been free to run, or INFINITY while it sleeps or
    // after it has left. The supervisor finds stalls by it. Relaxed, as it orders nothing.
    alignas(CACHE_LINES) _Atomic double runnable_since;

    // Only the asset's thread uses the rest.
    int64_t time;
    bool retired;
    lag_sums lag;
    int quick_steps; // steps left until it next reads the wall clock
    bool quick;
    double timed_at;
    int sleeps_due, penalty; // see poll_briefly()
    double credit;           // likewise
} clock_asset;

// What each rank offers in a round, which finds the minimum of each over the job.
enum { ROUND_TIME, ROUND_UNSTOPPED, ROUND_ALL_LEFT, ROUND_UNSTALLED, ROUND_VALUES };

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): it keeps what changes often apart
struct sync_clock {
    clock_config config; // with a communicator of its own
    int ranks;
    memory_pool pool; // holds this struct too
    clock_asset *assets;
    sync_trace *trace;
    lane_set lanes;
    sync_transport *transport;
    clock_stall_handler *on_stall; // or NULL
    void *stall_context;
    _Atomic double stall_timeout; // overrides the config's; it orders nothing
    int64_t origin, end;
    int64_t paced_from; // the time at which the wall clock showed paced_at
    double paced_at;
    sync_event stopped; // 1 or 0

    // For each asset, the event on which it sleeps in clock_await. The asset stores it and then
    // reads `stopped`; clock_stop raises `stopped` and then loads it to wake the asset. It isn't
    // part of clock_asset, which clock_begin overwrites while clock_stop may be running.
    _Atomic(sync_event *) *awaited;

    alignas(CACHE_LINES) sync_event ticks; // core steps since the origin

    // The asset that was last seen holding up the core. It is only a hint, so relaxed.
    alignas(CACHE_LINES) _Atomic int slowest;

    alignas(CACHE_LINES) sync_event progress; // the supervisor sleeps on it; its count is unused

    // The assets that haven't left. The last to leave makes it 0 and then wakes `progress`; the
    // supervisor prepares its wait there and then loads it.
    _Atomic int running;

    // The minimum of this rank at which the supervisor wants to be woken. It stores this before it
    // prepares its wait, and an asset loads it after it has seen that sleeper.
    _Atomic int64_t notify_at;

    _Atomic int64_t known_minimum; // the job's, from the last round; any older value is safe too

    // A lock for the fields below. The exchange that takes it pairs with the store that releases
    // it.
    _Atomic bool rounds_locked;
    MPI_Request round;
    int64_t offer[ROUND_VALUES], outcome[ROUND_VALUES];
};

// A lower bound on the times of this rank's assets: their minimum at some moment before the return.
// The scan stops early, with that asset's time, at the first asset below `wanted`.
int64_t clock_minimum(sync_clock *clock, int64_t wanted);

// How far past the minimum the core may be. That can exceed the max delay under the classic rules,
// where the core steps whenever it is less than the max delay ahead.
int64_t clock_reach(const clock_config *config);

// The last core step that the wall clock allows.
int64_t clock_paced_tick(const sync_clock *clock);

// Takes the core as far as the rules allow, given that no asset of the job is before `minimum`.
void clock_raise(sync_clock *clock, int64_t minimum);

// These start a round and apply its outcome. With one rank, a round completes at once.
void rounds_start(sync_clock *clock, bool stalled);
void rounds_apply(sync_clock *clock);

// With several ranks and no supervisor, the assets run the rounds through these. rounds_offer
// starts a round if one is due. rounds_try_complete completes one. It returns false if another
// thread has the lock, and that thread wakes the sleepers afterwards. rounds_finish joins in rounds
// until no rank needs more.
void rounds_offer(sync_clock *clock);
bool rounds_try_complete(sync_clock *clock, int64_t tick);
void rounds_finish(sync_clock *clock);
