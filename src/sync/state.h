// What the clock's own files share. Atomics are sequentially consistent unless a comment says
// otherwise: of two threads that each write one and then read the other's, one sees the change.
#pragma once

#include "base/os/pool.h"
#include "sync/clock.h"
#include "sync/ports/transport.h"
#include "sync/trace.h"

#include <stdalign.h>

#define CLOCK_GONE INT64_MAX // the time of an asset that no longer holds the clock

// Sums are of the distance from the first sample, which keeps a small spread exact.
typedef struct {
    int64_t steps, violations, first, max;
    double sum, squares;
} lag_sums;

typedef struct {
    // Its thread writes this and then looks for sleepers; they prepare_wait and then read it.
    alignas(CACHE_LINES) _Atomic int64_t published;

    // For the supervisor: when the clock last let it go on, or INFINITY while it has to sleep or
    // after it has left. Relaxed, as it submitted nothing.
    alignas(CACHE_LINES) _Atomic double runnable_since;

    // The rest is its own thread's.
    int64_t time;
    bool retired;
    lag_sums lag;
    int quick_steps; // still to go before it next looks at the wall clock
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
    sync_transport *transport;
    clock_stall_handler *on_stall; // or NULL
    void *stall_context;
    _Atomic double stall_timeout; // in place of the config's
    int64_t origin, end;
    int64_t paced_from; // the time at which the wall clock showed paced_at
    double paced_at;
    sync_event stopped; // 1 or 0

    // For each asset, the event of clock_await that it sleeps on, for clock_stop to wake. These are
    // apart from the assets, which clock_begin overwrites while a stop may come.
    _Atomic(sync_event *) *awaited;

    alignas(CACHE_LINES) sync_event ticks; // core steps since the origin

    // The asset that was last seen holding the clock. Only a hint, so relaxed.
    alignas(CACHE_LINES) _Atomic int slowest;

    alignas(CACHE_LINES) sync_event progress; // where the supervisor sleeps; its count is unused
    _Atomic int running;                  // assets that haven't left
    _Atomic int64_t notify_at;       // a minimum of this rank that is due to go to the others
    _Atomic int64_t known_minimum;        // of the job, from the last round

    // Whoever sets `rounds_locked` owns the rest, and hands it on by clearing it.
    _Atomic bool rounds_locked;
    MPI_Request round;
    int64_t offer[ROUND_VALUES], outcome[ROUND_VALUES];
};

// The least time of this rank's assets, as it was at some moment of the call or before. Gives up,
// with a value below `wanted`, as soon as it meets one.
int64_t clock_minimum(sync_clock *clock, int64_t wanted);

// How far past the minimum the core may be. The classic core takes a step from anywhere short of D.
int64_t clock_reach(const clock_config *config);

// The last core step that the wall clock allows.
int64_t clock_paced_tick(const sync_clock *clock);

// Takes the core as far as the rules allow, given that no asset of the job is before `minimum`.
void clock_raise(sync_clock *clock, int64_t minimum);

// For whoever runs the rounds. With one rank, the outcome is there at once, without MPI.
void rounds_start(sync_clock *clock, bool stalled);
void rounds_apply(sync_clock *clock);

// Between ranks, with no supervisor. The first starts a round if it is time to. The second
// completes one, and is false if another thread is at it, which wakes the sleepers when it is done.
// The third serves the other ranks until they need no more.
void rounds_offer(sync_clock *clock);
bool rounds_try_complete(sync_clock *clock, int64_t tick);
void rounds_finish(sync_clock *clock);
