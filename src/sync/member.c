#include "sync/member.h"

#include "base/mpi/placement.h"

#include <string.h>

static void fail(sync_member *member, const char *when, const char *cause)
{
    member_crew *crew = member->crew;
    pthread_mutex_lock(&crew->lock);
    if (crew->failure.status == HALOLIFE_OK)
        error_set(&crew->failure, HALOLIFE_FAILED, "%s failed %s: %.800s", member->label.text, when,
                  *cause ? cause : "it gave no cause");
    pthread_mutex_unlock(&crew->lock);
    clock_stop(crew->clock);
}

static void publish_step(sync_member *member)
{
    if (!member->target) return;
    if (member->crew->ports) ports_write(member->crew->ports, member->index);
    clock_publish(member->crew->clock, member->index, member->target);
    member->target = 0;
}

bool member_advance(sync_member *member, int64_t *time)
{
    if (!atomic_load(&member->in_run)) return false;
    sync_clock *clock = member->crew->clock;
    publish_step(member);
    sync_ports *ports = member->crew->ports;
    const int64_t now = clock_time(clock, member->index), next = now + member->asset.step;
    if (next <= member->crew->until && clock_wait(clock, member->index, next) &&
        (!ports || ports_read(ports, member->index, now))) {
        *time = member->target = next;
        return true;
    }
    atomic_store(&member->in_run, false);
    clock_leave(clock, member->index);
    return false;
}

void member_finish(sync_member *member, const char *failure)
{
    if (!atomic_exchange(&member->in_run, false)) return;
    if (failure) {
        char when[sizeof(plan_words) + 16] = "in its step to ";
        strncat(when, plan_time(member->target).text, sizeof(plan_words));
        fail(member, member->target ? when : "before its step", failure);
        member->target = 0;
    }
    publish_step(member);
    // No reader may go on with the last sample of an asset that failed: the stop ends its wait.
    if (!failure && member->crew->ports) ports_close(member->crew->ports, member->index);
    member->finished = true;
    clock_retire(member->crew->clock, member->index);
}

static void run(sync_member *member)
{
    halolife_error error = {HALOLIFE_OK};
    for (int64_t time; member_advance(member, &time);) {
        halolife_sync_outcome outcome = member->asset.on_step(member->asset.context, time, &error);
        if (outcome == HALOLIFE_SYNC_CONTINUE) continue;
        member_finish(member, outcome == HALOLIFE_SYNC_FINISHED ? NULL : error.message);
        return;
    }
}

static void call(sync_member *member, bool (*callback)(void *, halolife_error *), const char *when)
{
    halolife_error error = {HALOLIFE_OK};
    if (callback && !callback(member->asset.context, &error)) fail(member, when, error.message);
    clock_leave(member->crew->clock, member->index);
}

static void *obey(void *argument)
{
    sync_member *member = argument;
    placement_unbind_thread();
    for (int64_t order = 1;; order++) {
        event_await(&member->orders, order, true);
        switch (atomic_load(&member->task)) {
        case TASK_INITIALISE: call(member, member->asset.on_initialise, "to initialise"); break;
        case TASK_RUN: run(member); break;
        case TASK_RESET: call(member, member->asset.on_reset, "to reset"); break;
        case TASK_ERRAND:
            member->crew->errand(member->asset.context);
            clock_leave(member->crew->clock, member->index);
            break;
        case TASK_QUIT: return NULL;
        }
    }
}

bool member_hire(sync_member *member, halolife_error *error)
{
    if (!member->asset.on_step) return true;
    int failure = pthread_create(&member->thread, NULL, obey, member);
    member->has_thread = !failure;
    return !failure ||
           error_failed(error, "can't start a thread for %s: %s; see ulimit -u, -v and -d",
                        member->label.text, strerror(failure));
}

static void send(sync_member *member, member_task task)
{
    atomic_store(&member->task, task);
    event_raise(&member->orders, event_count(&member->orders) + 1);
}

void member_order(sync_member *member, member_task task)
{
    if (task == TASK_RUN && member->finished) return;
    member->finished = false;
    atomic_store(&member->in_run, task == TASK_RUN);
    if (member->has_thread)
        send(member, task);
    else if (task != TASK_RUN)
        clock_leave(member->crew->clock, member->index);
}

void member_dismiss(sync_member *member, bool may_be_stuck)
{
    if (!member->has_thread) return;
    send(member, TASK_QUIT);
    if (may_be_stuck)
        pthread_detach(member->thread);
    else
        pthread_join(member->thread, NULL);
}
