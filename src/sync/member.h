// An asset of the public interface, and the thread that runs its callbacks.
#pragma once

#include "sync/event.h"
#include "sync/plan.h"
#include "sync/ports/ports.h"

#include <pthread.h>
#include <stdalign.h>

typedef enum { TASK_INITIALISE, TASK_RUN, TASK_RESET, TASK_ERRAND, TASK_QUIT } member_task;

// What the members of a rank share.
typedef struct {
    sync_clock *clock;
    sync_ports *ports; // or NULL
    int64_t until;
    void (*errand)(void *context);
    pthread_mutex_t lock;   // guards `failure`
    halolife_error failure; // the first
} member_crew;

typedef struct {
    alignas(CACHE_LINES) halolife_sync_asset asset;
    member_crew *crew;
    int index; // on this rank
    plan_words label;
    pthread_t thread;
    bool has_thread;

    // Set before `orders` is raised, and so seen with it.
    _Atomic member_task task;
    sync_event orders;

    // Setting it hands the rest to the thread that steps; the clock's end hands it back.
    _Atomic bool in_run;
    int64_t target; // of the step under way, or 0
    bool finished;
} sync_member;

// Starts its thread, if it has callbacks.
bool member_hire(sync_member *member, halolife_error *error);

// After clock_begin or clock_resume. The member leaves the clock when it has done the task.
void member_order(sync_member *member, member_task task);

// Ends its thread. One that may be stuck in a callback is left to end by itself.
void member_dismiss(sync_member *member, bool may_be_stuck);

// As halolife_sync_advance and halolife_sync_finish.
bool member_advance(sync_member *member, int64_t *time);
void member_finish(sync_member *member, const char *failure);
