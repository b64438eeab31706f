#include "cosim/tasks.h"

#include "base/os/wall.h"

static const double poll_seconds = 50e-6, stall_check_seconds = 0.05;

// Until it gets a task of NULL.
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
        instance->failed |= !instance->task(instance, instance->argument);
        event_count_up(&shared->done);
    }
}

static void submit(cosim_instance *instance, instance_task *task, void *argument)
{
    instance->task = task;
    instance->argument = argument;
    event_count_up(&instance->submitted);
}

bool tasks_begin(cosim_tasks *tasks, halolife_error *error)
{
    cosim_instances *local = tasks->local;
    tasks->given = event_count(&local->shared.done);
    if (!sync_begin_task(local->sync, worker_loop, error)) return false;
    for (int i = 0; i < local->count; i++) local->instances[i].failed = false;
    return true;
}

// The errand can be over only because an instance has stalled, here or on another rank.
static bool await_all(cosim_tasks *tasks)
{
    sync_event *done = &tasks->local->shared.done;
    event_poll(done, tasks->given, poll_seconds);
    while (event_count(done) < tasks->given && !tasks->stalled) {
        const uint32_t ticket = event_prepare_wait(done, tasks->given);
        if (event_count(done) < tasks->given)
            event_sleep(done, tasks->given, ticket, wall_now() + stall_check_seconds);
        tasks->stalled = sync_is_over(tasks->local->sync, 0);
    }
    return !tasks->stalled;
}

bool tasks_run(cosim_tasks *tasks, instance_task *task, void *argument, const int *instances, int count)
{
    cosim_instance *all = tasks->local->instances;
    if (tasks->stalled) return false;
    if (!instances) count = tasks->local->count;
    tasks->given += count;
    for (int i = 0; i < count; i++) submit(&all[instances ? instances[i] : i], task, argument);
    bool ok = await_all(tasks);
    for (int i = 0; ok && i < count; i++) ok = !all[instances ? instances[i] : i].failed;
    return ok;
}

bool tasks_run_in_turn(cosim_tasks *tasks, instance_task *task, bool after_failure_too)
{
    bool ok = true;
    for (int i = 0; (ok || after_failure_too) && i < tasks->local->count; i++)
        ok &= tasks_run(tasks, task, NULL, &i, 1);
    return ok;
}

bool tasks_agree(const cosim_tasks *tasks, bool ok)
{
    int all = ok;
    instances_reduce(tasks->local, &all, 1, MPI_INT, MPI_LAND);
    return all;
}

static bool check_instances(const cosim_instances *local, const char *what, halolife_error *error)
{
    for (const cosim_instance *instance = local->instances; instance < local->instances + local->count; instance++) {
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

bool tasks_end(cosim_tasks *tasks, const char *what, halolife_error *error)
{
    cosim_instances *local = tasks->local;
    for (int i = 0; !tasks->stalled && i < local->count; i++) submit(&local->instances[i], NULL, NULL);
    return sync_end_task(local->sync, error) &&
           error_agree(local->comm, check_instances(local, what, error), error);
}
