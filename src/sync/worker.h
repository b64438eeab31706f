// An asset of the public interface, and the thread that runs its callbacks.
#pragma once

#include "sync/event.h"
#include "sync/config.h"
#include "sync/ports/ports.h"

#include <pthread.h>
#include <stdalign.h>

typedef enum { COMMAND_INITIALISE, COMMAND_RUN, COMMAND_RESET, COMMAND_TASK, COMMAND_QUIT } worker_command;

// What the workers of a rank share.
typedef struct {
    sync_clock *clock;
    sync_ports *ports; // or NULL
    int64_t until;
    void (*task)(void *context);
    pthread_mutex_t lock;   // guards `failure`
    halolife_error failure; // the first
} worker_shared;

typedef struct {
    alignas(CACHE_LINES) halolife_sync_asset asset;
    worker_shared *shared;
    int index; // on this rank
    config_words label;
    pthread_t thread;
    bool has_thread;

    // Set before `submitted` is raised, and so seen with it.
    _Atomic worker_command command;
    sync_event submitted;

    // Setting it hands the rest to the thread that steps; the clock's end hands it back.
    _Atomic bool in_run;
    int64_t target; // of the step under way, or 0
    bool finished;
} sync_worker;

// Starts its thread, if it has callbacks.
bool worker_start(sync_worker *worker, halolife_error *error);

// After clock_begin or clock_resume. The worker leaves the clock when it has done the command.
void worker_submit(sync_worker *worker, worker_command command);

// Ends its thread. One that may be stuck in a callback is left to end by itself.
void worker_join(sync_worker *worker, bool may_be_stuck);

// As halolife_sync_advance and halolife_sync_finish.
bool worker_advance(sync_worker *worker, int64_t *time);
void worker_finish(sync_worker *worker, const char *failure);
