#include "cosim/tasks.h"

#include "base/os/wall.h"

static const double poll_seconds = 50e-6, stall_check_seconds = 0.05;

// Runs on each instance's thread, until it gets a task of NULL.
static void worker_loop(void *context)
{
    cosim_instance *instance = context;
    instance_shared *shared = instance->shared;
    for (;;) {
        clock_note_work(shared->clock, instance->index, false);
        event_poll(&instance->submitted, ++instance->tasks, poll_seconds);
        event_await(&instance->submitted, instance->tasks, true);
        if (!instance->task) return;
        clock_note_work(shared->clock, instance->index, true);
        instance->failed |= !instance->task(instance);
        event_count_up(&shared->done);
    }
}

static void submit(cosim_instance *instance, instance_task *task)
{
    instance->task = task;
    event_count_up(&instance->submitted);
}

bool tasks_begin(cosim_instances *local, halolife_error *error)
{
    local->submitted = event_count(&local->shared.done);
    local->stalled = false;
    if (!sync_begin_task(local->sync, worker_loop, error)) return false;
    for (int i = 0; i < local->count; i++) local->instances[i].failed = false;
    return true;
}

// The worker loops haven't been told to end. So if the sync is over, an instance has stalled, on
// this rank or another.
static bool await_all(cosim_instances *local)
{
    sync_event *done = &local->shared.done;
    event_poll(done, local->submitted, poll_seconds);
    while (event_count(done) < local->submitted && !local->stalled) {
        const uint32_t ticket = event_prepare_wait(done, local->submitted);
        if (event_count(done) < local->submitted)
            event_sleep(done, local->submitted, ticket, wall_now() + stall_check_seconds);
        local->stalled = sync_is_over(local->sync, 0);
    }
    return !local->stalled;
}

bool tasks_run(cosim_instances *local, instance_task *task, const int *indices, int count)
{
    cosim_instance *all = local->instances;
    if (local->stalled) return false;
    if (!indices) count = local->count;
    local->submitted += count;
    for (int i = 0; i < count; i++) submit(&all[indices ? indices[i] : i], task);
    bool ok = await_all(local);
    for (int i = 0; ok && i < count; i++) ok = !all[indices ? indices[i] : i].failed;
    return ok;
}

bool tasks_run_in_turn(cosim_instances *local, instance_task *task, bool after_failure_too)
{
    bool ok = true;
    for (int i = 0; (ok || after_failure_too) && i < local->count; i++)
        ok &= tasks_run(local, task, &i, 1);
    return ok;
}

bool tasks_agree(const cosim_instances *local, bool ok)
{
    int all = ok;
    instances_reduce(local, &all, 1, MPI_INT, MPI_LAND);
    return all;
}

static bool check_instances(const cosim_instances *local, const char *what, halolife_error *error)
{
    for (const cosim_instance *instance = local->instances;
         instance < local->instances + local->count; instance++) {
        if (!instance->failed) continue;
        const halolife_error *cause = &instance->proxy.cause;
        return cause->status == HALOLIFE_INVALID
                   ? error_invalid(error, "can't load %s: %s",
                                   local->system->fmus[instance->asset->fmu].path, cause->message)
                   : error_failed(error, "%s failed %s: %s", instance->asset->name, what,
                                  cause->message);
    }
    return true;
}

bool tasks_end(cosim_instances *local, const char *what, halolife_error *error)
{
    for (int i = 0; !local->stalled && i < local->count; i++) submit(&local->instances[i], NULL);
    return sync_end_task(local->sync, error) &&
           error_agree(local->comm, check_instances(local, what, error), error);
}
