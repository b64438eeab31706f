#include "cosim/tasks.h"

#include "base/os/wall.h"

static const double linger_seconds = 50e-6, look_seconds = 0.05;

// Until it gets a task of NULL.
static void serve(void *context)
{
    cosim_unit *unit = context;
    unit_common *common = unit->common;
    for (;;) {
        clock_note_work(common->clock, unit->index, false);
        event_linger(&unit->orders, ++unit->tasks, linger_seconds);
        event_await(&unit->orders, unit->tasks, true);
        if (!unit->task) return;
        clock_note_work(common->clock, unit->index, true);
        unit->failed |= !unit->task(unit, unit->argument);
        event_count_up(&common->done);
    }
}

static void give(cosim_unit *unit, unit_task *task, void *argument)
{
    unit->task = task;
    unit->argument = argument;
    event_count_up(&unit->orders);
}

bool tasks_begin(cosim_tasks *tasks, halolife_error *error)
{
    cosim_crew *crew = tasks->crew;
    tasks->given = event_count(&crew->common.done);
    if (!sync_begin_errand(crew->sync, serve, error)) return false;
    for (int i = 0; i < crew->count; i++) crew->units[i].failed = false;
    return true;
}

// The errand can be over only because a unit has stalled, here or on another rank.
static bool await_all(cosim_tasks *tasks)
{
    sync_event *done = &tasks->crew->common.done;
    event_linger(done, tasks->given, linger_seconds);
    while (event_count(done) < tasks->given && !tasks->stalled) {
        const uint32_t ticket = event_enlist(done, tasks->given);
        if (event_count(done) < tasks->given)
            event_sleep(done, tasks->given, ticket, wall_now() + look_seconds);
        tasks->stalled = sync_is_over(tasks->crew->sync, 0);
    }
    return !tasks->stalled;
}

bool tasks_run(cosim_tasks *tasks, unit_task *task, void *argument, const int *units, int count)
{
    cosim_unit *all = tasks->crew->units;
    if (tasks->stalled) return false;
    if (!units) count = tasks->crew->count;
    tasks->given += count;
    for (int i = 0; i < count; i++) give(&all[units ? units[i] : i], task, argument);
    bool ok = await_all(tasks);
    for (int i = 0; ok && i < count; i++) ok = !all[units ? units[i] : i].failed;
    return ok;
}

bool tasks_run_in_turn(cosim_tasks *tasks, unit_task *task, bool after_failure_too)
{
    bool ok = true;
    for (int i = 0; (ok || after_failure_too) && i < tasks->crew->count; i++)
        ok &= tasks_run(tasks, task, NULL, &i, 1);
    return ok;
}

bool tasks_agree(const cosim_tasks *tasks, bool ok)
{
    int all = ok;
    crew_reduce(tasks->crew, &all, 1, MPI_INT, MPI_LAND);
    return all;
}

static bool check_units(const cosim_crew *crew, const char *what, halolife_error *error)
{
    for (const cosim_unit *unit = crew->units; unit < crew->units + crew->count; unit++) {
        if (!unit->failed) continue;
        const halolife_error *cause = &unit->proxy.cause;
        return cause->status == HALOLIFE_INVALID
                   ? error_invalid(error, "can't load %s: %s",
                                   crew->system->fmus[unit->asset->fmu].path, cause->message)
                   : error_failed(error, "%s failed %s: %s", unit->asset->name, what,
                                  cause->message);
    }
    return true;
}

bool tasks_end(cosim_tasks *tasks, const char *what, halolife_error *error)
{
    cosim_crew *crew = tasks->crew;
    for (int i = 0; !tasks->stalled && i < crew->count; i++) give(&crew->units[i], NULL, NULL);
    return sync_end_errand(crew->sync, error) &&
           error_agree(crew->comm, check_units(crew, what, error), error);
}
