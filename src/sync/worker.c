#include "sync/worker.h"

#include "base/integer.h"
#include "base/os/cpus.h"

#include <string.h>

enum { MOST_STEPS_IN_SPAN = 1024 };
static const double shortest_span_seconds = 50e-6;

static void fail(sync_worker *worker, const char *when, const char *cause)
{
    worker_shared *shared = worker->shared;
    pthread_mutex_lock(&shared->lock);
    if (shared->failure.status == HALOLIFE_OK)
        error_set(&shared->failure, HALOLIFE_FAILED, "%s failed %s: %.800s", worker->label.text,
                  when, *cause ? cause : "it gave no cause");
    pthread_mutex_unlock(&shared->lock);
    clock_stop(shared->clock);
}

// In a timeline, each step is a span. But reading the time would slow very short steps down, so
// several of those share one.
static void end_span(sync_worker *worker)
{
    const double now = wall_now();
    const bool is_short = now - worker->span_began < shortest_span_seconds;
    worker->steps_left = worker->steps_in_span =
        (int)(is_short ? min64(2 * worker->steps_in_span + 1, MOST_STEPS_IN_SPAN)
                       : worker->steps_in_span / 2);
    worker->span_began = now;
    lane_add(worker->lane, LANE_COMPUTING, now);
}

static void publish_step(sync_worker *worker)
{
    if (!worker->target) return;
    if (worker->lane && worker->steps_left-- == 0) end_span(worker);
    if (worker->shared->ports) ports_write(worker->shared->ports, worker->index);
    clock_publish(worker->shared->clock, worker->index, worker->target);
    worker->target = 0;
}

bool worker_advance(sync_worker *worker, int64_t *time)
{
    if (!atomic_load(&worker->in_run)) return false;
    sync_clock *clock = worker->shared->clock;
    publish_step(worker);
    sync_ports *ports = worker->shared->ports;
    const int64_t now = clock_time(clock, worker->index), next = now + worker->asset.step;
    if (next <= worker->shared->until && clock_wait(clock, worker->index, next) &&
        (!ports || ports_read(ports, worker->index, now))) {
        *time = worker->target = next;
        return true;
    }
    lane_add_until_now(worker->lane, LANE_COMPUTING);
    atomic_store(&worker->in_run, false);
    clock_leave(clock, worker->index);
    return false;
}

void worker_finish(sync_worker *worker, const char *failure)
{
    if (!atomic_exchange(&worker->in_run, false)) return;
    if (failure) {
        char when[sizeof(config_words) + 16] = "in its step to ";
        strncat(when, duration_us(worker->target).text, sizeof(config_words));
        fail(worker, worker->target ? when : "before its step", failure);
        worker->target = 0;
    }
    publish_step(worker);
    // The ports of a failed asset stay open, so that no reader goes on with its last sample. The
    // stop ends the reader's wait.
    if (!failure && worker->shared->ports) ports_close(worker->shared->ports, worker->index);
    lane_add_until_now(worker->lane, LANE_COMPUTING);
    worker->finished = true;
    clock_retire(worker->shared->clock, worker->index);
}

static void run(sync_worker *worker)
{
    halolife_error error = {HALOLIFE_OK};
    worker->lane = clock_lane(worker->shared->clock, worker->index);
    lane_add_until_now(worker->lane, LANE_IDLE);
    for (int64_t time; worker_advance(worker, &time);) {
        halolife_sync_outcome outcome = worker->asset.on_step(worker->asset.context, time, &error);
        if (outcome == HALOLIFE_SYNC_CONTINUE) continue;
        worker_finish(worker, outcome == HALOLIFE_SYNC_FINISHED ? NULL : error.message);
        return;
    }
}

static void call(sync_worker *worker, bool (*callback)(void *, halolife_error *), const char *when)
{
    halolife_error error = {HALOLIFE_OK};
    if (callback && !callback(worker->asset.context, &error)) fail(worker, when, error.message);
    clock_leave(worker->shared->clock, worker->index);
}

static void *worker_loop(void *argument)
{
    sync_worker *worker = argument;
    cpus_bind_thread(cpus_of_process());
    for (int64_t count = 1;; count++) {
        event_await(&worker->submitted, count, true);
        switch (atomic_load(&worker->command)) {
        case COMMAND_INITIALISE: call(worker, worker->asset.on_initialise, "to initialise"); break;
        case COMMAND_RUN: run(worker); break;
        case COMMAND_RESET: call(worker, worker->asset.on_reset, "to reset"); break;
        case COMMAND_TASK:
            worker->shared->task(worker->asset.context);
            clock_leave(worker->shared->clock, worker->index);
            break;
        case COMMAND_QUIT: return NULL;
        }
    }
}

bool worker_start(sync_worker *worker, halolife_error *error)
{
    if (!worker->asset.on_step) return true;
    int failure = pthread_create(&worker->thread, NULL, worker_loop, worker);
    worker->has_thread = !failure;
    return !failure ||
           error_failed(error, "can't start a thread for %s: %s; see ulimit -u, -v and -d",
                        worker->label.text, strerror(failure));
}

static void send(sync_worker *worker, worker_command command)
{
    atomic_store(&worker->command, command);
    event_count_up(&worker->submitted);
}

void worker_submit(sync_worker *worker, worker_command command)
{
    if (command == COMMAND_RUN && worker->finished) return;
    worker->finished = false;
    atomic_store(&worker->in_run, command == COMMAND_RUN);
    if (worker->has_thread)
        send(worker, command);
    else if (command != COMMAND_RUN)
        clock_leave(worker->shared->clock, worker->index);
}

void worker_join(sync_worker *worker, bool may_be_stuck)
{
    if (!worker->has_thread) return;
    send(worker, COMMAND_QUIT);
    if (may_be_stuck)
        pthread_detach(worker->thread);
    else
        pthread_join(worker->thread, NULL);
}
