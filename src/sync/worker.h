// A worker: one asset of the public interface, and the thread that runs its callbacks.
#pragma once

#include "sync/config.h"
#include "sync/event.h"
#include "sync/ports/ports.h"

#include <pthread.h>
#include <stdalign.h>

typedef enum {
    COMMAND_INITIALISE,
    COMMAND_RUN,
    COMMAND_RESET,
    COMMAND_TASK,
    COMMAND_QUIT
} worker_command;

// What the workers of a rank share.
typedef struct {
    sync_clock *clock;
    sync_ports *ports; // or NULL
    int64_t until;
    void (*task)(void *context);
    pthread_mutex_t lock;   // guards `failure`
    halolife_error failure; // the first that an asset reported
} worker_shared;

typedef struct {
    alignas(CACHE_LINES) halolife_sync_asset asset;
    worker_shared *shared;
    int index; // on this rank
    config_words label;
    pthread_t thread;
    bool has_thread;

    // The worker reads `command` after it has seen `submitted` rise, which happens after the store.
    _Atomic worker_command command;
    sync_event submitted;

    // Storing true hands the two fields below to the thread that steps, which loads it first. They
    // return to the caller's thread through clock_leave and the end of the run.
    _Atomic bool in_run;
    int64_t target; // of the step under way, or 0
    bool finished;

    // For the worker's own thread, during a run.
    timeline_lane *lane; // or NULL
    int steps_in_span, steps_left;
    double span_began;
} sync_worker;

// Starts its thread, if it has callbacks.
bool worker_start(sync_worker *worker, halolife_error *error);

// Call it after clock_begin or clock_resume. The worker leaves the clock when the command is done.
void worker_submit(sync_worker *worker, worker_command command);

// Ends the worker's thread. A thread that may be stuck in a callback is detached instead of joined.
void worker_join(sync_worker *worker, bool may_be_stuck);

// As halolife_sync_advance and halolife_sync_finish.
bool worker_advance(sync_worker *worker, int64_t *time);
void worker_finish(sync_worker *worker, const char *failure);
