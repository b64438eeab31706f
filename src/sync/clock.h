// The core clock: keeps the assets of a whole job within a maximum delay of one another.
// It owns no threads. Each asset's thread waits until it may step, steps, and publishes its time.
// docs/guides/time-sync.md has the rules, and tests/sync/clock.pml a model of this protocol.
#pragma once

#include "base/mpi/ranks.h"
#include "sync/event.h"
#include "timeline/lane.h"

#include <halolife/sync.h>

typedef struct sync_clock sync_clock;

// All but the first three and `oversubscribed` must be the same on every rank.
typedef struct {
    MPI_Comm comm;
    int assets;      // of this rank; may be 0
    int first_asset; // the job-wide number of this rank's first, for traces and messages
    int64_t core_step, max_delay;
    bool oversubscribed;  // threads outnumber CPUs, so waiters don't spin
    bool classic;         // Hakoniwa's rules in place of look-ahead
    double pace;          // the most time units per second of wall time; 0 for no limit
    int64_t units_per_us; // for messages and traces, which show time units as they are if it is 0

    // Whether a separate thread calls clock_supervise during each run. Without a supervisor, the
    // assets make the MPI calls themselves, one at a time, and wait there for other ranks.
    bool supervised;
    double stall_timeout; // in seconds, or 0 for none; needs a supervisor
} clock_config;

// Collective. NULL on all ranks if it fails.
sync_clock *clock_create(const clock_config *config, halolife_error *error);
void clock_destroy(sync_clock *clock); // collective; takes NULL

const clock_config *clock_settings(const sync_clock *clock);

// Call it between runs, on all ranks or none; takes NULL. The supervisor then drives the transport,
// and reports a time to other ranks only after that time's samples have left their rings.
struct sync_transport;
void clock_set_transport(sync_clock *clock, struct sync_transport *transport);

// Collective, before the first run. clock_check_trace refuses an unusable directory, and changes no
// file. clock_trace replaces any trace in it by a CSV file for each asset.
bool clock_check_trace(const sync_clock *clock, const char *directory, halolife_error *error);
bool clock_trace(sync_clock *clock, const char *directory, halolife_error *error);

// Call it between runs. Each asset's waits then go into the lane with its index, and the time
// before a wait counts as computing. The lanes must last as long as an asset can be running.
void clock_set_lanes(sync_clock *clock, lane_set lanes);
timeline_lane *clock_lane(const sync_clock *clock, int asset); // or NULL

// Collective, with no asset running. Puts every asset at `start`. Traces go on where they were.
void clock_begin(sync_clock *clock, int64_t start);

// Collective, in place of clock_begin: every asset goes on from the time that it last published.
void clock_resume(sync_clock *clock);

// Promises that no asset will pass `end`. It is optional after clock_begin, on all ranks or none,
// and only without a supervisor. The rounds then stop once the core has reached `end`, and never
// start if that is within max_delay.
void clock_limit(sync_clock *clock, int64_t end);

// Blocks until the asset may step to `time`. False if the run was stopped instead.
bool clock_wait(sync_clock *clock, int asset, int64_t time);

// Blocks until the event reaches `count`, or returns false if the run is stopped. The wait isn't a
// stall. `by_transport` says that the transport raises the event. clock_stop may wake the event, so
// it must outlive all such calls. `state` is for the timeline.
bool clock_await(sync_clock *clock, int asset, sync_event *event, int64_t count, bool by_transport,
                 lane_state state);

// The asset has reached `time`.
void clock_publish(sync_clock *clock, int asset, int64_t time);

// The asset takes no more steps in this run. Unless that was stopped, the core no longer waits.
void clock_leave(sync_clock *clock, int asset);

// As clock_leave, and the asset takes no part in later runs until the next clock_begin.
void clock_retire(sync_clock *clock, int asset);

// From any thread, or a signal handler. Makes clock_wait false on this rank, and soon on all.
void clock_stop(sync_clock *clock);

// From any thread. Caps the stall timeout for the rest of the clock's life.
void clock_cap_stall_timeout(sync_clock *clock, double seconds);

// An asset's thread says here when it starts work other than a step, and when it goes idle. An idle
// asset never stalls, and the stall timeout restarts when work does.
void clock_note_work(sync_clock *clock, int asset, bool working);

// Call it between runs. The supervisor calls `on_stall` for an asset that has stalled. If that
// returns true, the asset is about to return from its call, and the run goes on.
typedef bool clock_stall_handler(void *context, int asset);
void clock_set_stall_handler(sync_clock *clock, clock_stall_handler *on_stall, void *context);

// Collective. Runs the rounds until all assets of the job have left, and returns true. If an asset
// stalls, it stops the run and returns false on all ranks. `stalled` gets that asset's index on its
// own rank, and otherwise -1. Calls MPI only if there are several ranks.
bool clock_supervise(sync_clock *clock, int *stalled);

// Collective, after this rank's assets have left. Joins in the rounds until all ranks' assets have.
void clock_end(sync_clock *clock);

// Collective, between runs. Fails if there is a trace and it could not be written whole.
bool clock_flush_trace(sync_clock *clock, halolife_error *error);
void clock_end_trace(sync_clock *clock); // between runs; later runs aren't traced

// What the asset last published. For its own thread, or between runs.
int64_t clock_time(const sync_clock *clock, int asset);

// The core's time on this rank. From any thread.
int64_t clock_core(const sync_clock *clock);

// Collective, between runs. The lag of the whole job since clock_begin. Leaves `seconds` at 0.
halolife_sync_stats clock_measure(const sync_clock *clock);
