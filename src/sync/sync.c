// The public interface: the life cycle of a set of assets under one clock.
#include "sync/sync.h"

#include "base/mpi/ranks.h"
#include "base/os/cpus.h"
#include "base/os/wall.h"
#include "sync/worker.h"

#include <stdlib.h>
#include <string.h>

// All ranks are always in the same state.
typedef enum { FRESH, PAUSED, RUNNING, FAILED, STALLED } sync_state;

struct halolife_sync {
    MPI_Comm comm;
    sync_state state;
    worker_shared shared;
    double stall_timeout;
    halolife_sync_stats stats;

    wiring_list wiring; // emptied by the first start that accepts it
    bool wired;

    // clock_resume would erase a concurrent stop. So a stop stores this and then stops the clock,
    // and a start resumes the clock and then loads this, in sequentially consistent order.
    _Atomic bool stop_asked;

    // The supervisor watches one run for each count of `runs`, which also publishes `closing`. It
    // then raises `runs_over` to that count, which publishes its results to finish_run.
    pthread_t supervisor;
    bool has_supervisor, closing;
    sync_event runs, runs_over;
    bool unstalled;
    int stalled_worker;
    double started, ended;

    int count;
    sync_worker workers[];
};

static void *supervise(void *argument)
{
    halolife_sync *sync = argument;
    cpus_bind_thread(cpus_of_process());
    for (int64_t run = 1;; run++) {
        event_await(&sync->runs, run, true);
        if (sync->closing) return NULL;
        sync->unstalled = clock_supervise(sync->shared.clock, &sync->stalled_worker);
        sync->ended = wall_now();
        event_raise(&sync->runs_over, run);
    }
}

static void launch(halolife_sync *sync, worker_command command)
{
    sync->state = RUNNING;
    sync->started = wall_now();
    for (int i = 0; i < sync->count; i++) worker_submit(&sync->workers[i], command);
    event_count_up(&sync->runs);
}

static bool check_failure(worker_shared *shared, halolife_error *error)
{
    pthread_mutex_lock(&shared->lock);
    bool ok = shared->failure.status == HALOLIFE_OK;
    if (!ok) *error = shared->failure;
    pthread_mutex_unlock(&shared->lock);
    return ok;
}

static bool check_stall(const halolife_sync *sync, halolife_error *error)
{
    if (sync->stalled_worker < 0) return true;
    const sync_worker *worker = &sync->workers[sync->stalled_worker];
    return error_failed(error, "%s stalled: it held the clock for more than %gs",
                        worker->label.text, sync->stall_timeout);
}

// A failure is reported before a stall, because it may be what left another asset waiting.
static bool finish_run(halolife_sync *sync, halolife_error *error)
{
    event_await(&sync->runs_over, event_count(&sync->runs), true);
    clock_end(sync->shared.clock);
    bool traced = clock_flush_trace(sync->shared.clock, error);
    bool sound = error_agree(sync->comm, check_failure(&sync->shared, error), error) &&
                 error_agree(sync->comm, check_stall(sync, error), error);
    sync->state = !sync->unstalled ? STALLED : sound ? PAUSED : FAILED;
    return sound && traced;
}

// Runs a command as a run without steps, so that the stall timeout covers these callbacks too.
static void begin_calls(halolife_sync *sync, worker_command command)
{
    clock_begin(sync->shared.clock, 0);
    launch(sync, command);
}

bool sync_end_task(halolife_sync *sync, halolife_error *error)
{
    if (!finish_run(sync, error)) return false;
    clock_begin(sync->shared.clock, 0);
    sync->state = FRESH;
    return true;
}

static bool check_idle(const halolife_sync *sync, halolife_error *error)
{
    if (sync->state == RUNNING)
        return error_invalid(error, "a run is still on; call halolife_sync_wait first");
    return sync->state != STALLED ||
           error_invalid(error, "an asset has stalled; only halolife_sync_destroy is left");
}

static bool start_threads(halolife_sync *sync, halolife_error *error)
{
    int failure = pthread_create(&sync->supervisor, NULL, supervise, sync);
    if (failure) return error_failed(error, "can't start a thread: %s", strerror(failure));
    sync->has_supervisor = true;
    for (int i = 0; i < sync->count; i++)
        if (!worker_start(&sync->workers[i], error)) return false;
    return true;
}

halolife_sync *sync_create(MPI_Comm comm, const halolife_sync_config *config, int64_t units_per_us,
                           const halolife_sync_asset *assets, int count, halolife_error *error)
{
    clock_config plan;
    if (!error_check_mpi(error) ||
        !config_resolve(comm, config, units_per_us, assets, count, &plan, error))
        return NULL;
    halolife_sync *sync = aligned_alloc(CACHE_LINES, sizeof *sync + count * sizeof(sync_worker));
    if (!error_agree(comm, sync || error_failed(error, "no memory for the assets"), error)) {
        free(sync);
        return NULL;
    }
    *sync = (halolife_sync){
        .shared = {.clock = clock_create(&plan, error), .lock = PTHREAD_MUTEX_INITIALIZER},
        .stall_timeout = plan.stall_timeout,
        .count = count};
    sync->comm = ranks_duplicate(comm);
    for (int i = 0; i < count; i++)
        sync->workers[i] =
            (sync_worker){.asset = assets[i],
                          .shared = &sync->shared,
                          .index = i,
                          .label = config_label(plan.first_asset + i, assets[i].name)};
    sync_clock *clock = sync->shared.clock;
    if (clock && (!config->trace || clock_check_trace(clock, config->trace, error)) &&
        error_agree(comm, start_threads(sync, error), error) &&
        (!config->trace || clock_trace(clock, config->trace, error)))
        return sync;
    halolife_sync_destroy(sync);
    return NULL;
}

halolife_sync *halolife_sync_create(MPI_Comm comm, const halolife_sync_config *config,
                                    const halolife_sync_asset *assets, int count,
                                    halolife_error *error)
{
    return sync_create(comm, config, 1, assets, count, error);
}

sync_clock *sync_own_clock(const halolife_sync *sync)
{
    return sync->shared.clock;
}

bool sync_begin_task(halolife_sync *sync, void (*task)(void *context), halolife_error *error)
{
    if (!check_idle(sync, error)) return false;
    sync->shared.task = task;
    begin_calls(sync, COMMAND_TASK);
    return true;
}

static void declare(halolife_sync *sync, wiring_kind kind, int asset, const char *name,
                    const char *type, void *value, size_t size)
{
    const int64_t step = asset >= 0 && asset < sync->count ? sync->workers[asset].asset.step : 0;
    wiring_add_port(&sync->wiring, kind, asset, step, name, type, value, size);
}

void halolife_sync_output(halolife_sync *sync, int asset, const char *name, const char *type,
                          const void *value, size_t size)
{
    declare(sync, WIRING_OUTPUT, asset, name, type, (void *)value, size);
}

void halolife_sync_input(halolife_sync *sync, int asset, const char *name, const char *type,
                         void *value, size_t size)
{
    declare(sync, WIRING_INPUT, asset, name, type, value, size);
}

void halolife_sync_connect(halolife_sync *sync, const char *output, const char *input,
                           int64_t delay)
{
    wiring_add_connection(&sync->wiring, output, input, delay);
}

bool sync_wire(halolife_sync *sync, int64_t horizon, halolife_error *error)
{
    if (sync->wired)
        return error_agree(sync->comm, wiring_check_empty(&sync->wiring, error), error);
    sync->wired =
        ports_create(sync->shared.clock, &sync->wiring, horizon, &sync->shared.ports, error);
    if (sync->wired) wiring_clear(&sync->wiring);
    return sync->wired;
}

static bool initialise(halolife_sync *sync, halolife_error *error)
{
    begin_calls(sync, COMMAND_INITIALISE);
    if (!sync_end_task(sync, error)) return false;
    if (sync->shared.ports) ports_rewind(sync->shared.ports);
    return true;
}

bool halolife_sync_start(halolife_sync *sync, int64_t until, halolife_error *error)
{
    if (!check_idle(sync, error)) return false;
    if (sync->state == FAILED)
        return error_invalid(error, "an asset has failed; call halolife_sync_reset first");
    atomic_store(&sync->stop_asked, false);
    if (!config_check_until(sync->comm, until, error) ||
        !sync_wire(sync, HALOLIFE_SYNC_MAX_TIME, error) ||
        (sync->state == FRESH && !initialise(sync, error)))
        return false;
    sync->shared.until = until;
    clock_resume(sync->shared.clock);
    if (atomic_load(&sync->stop_asked)) clock_stop(sync->shared.clock);
    launch(sync, COMMAND_RUN);
    return true;
}

void halolife_sync_stop(halolife_sync *sync)
{
    atomic_store(&sync->stop_asked, true);
    clock_stop(sync->shared.clock);
}

bool sync_has_stalled(const halolife_sync *sync)
{
    return sync->state == STALLED;
}

bool sync_is_over(halolife_sync *sync, double timeout)
{
    const int64_t run = event_count(&sync->runs);
    const uint32_t ticket = event_prepare_wait(&sync->runs_over, run);
    if (timeout > 0 && event_count(&sync->runs_over) < run)
        event_sleep(&sync->runs_over, run, ticket, wall_now() + timeout);
    return event_count(&sync->runs_over) >= run;
}

bool halolife_sync_wait(halolife_sync *sync, halolife_error *error)
{
    if (sync->state != RUNNING) return error_invalid(error, "there is no run to wait for");
    if (!finish_run(sync, error)) return false;
    double seconds = sync->ended - sync->started;
    ranks_reduce(sync->comm, &seconds, 1, MPI_DOUBLE, MPI_MAX);
    seconds += sync->stats.seconds;
    sync->stats = clock_measure(sync->shared.clock);
    sync->stats.seconds = seconds;
    return true;
}

bool halolife_sync_reset(halolife_sync *sync, halolife_error *error)
{
    if (!check_idle(sync, error)) return false;
    sync->shared.failure.status = HALOLIFE_OK;
    sync->stats = (halolife_sync_stats){0};
    begin_calls(sync, COMMAND_RESET);
    return sync_end_task(sync, error);
}

halolife_sync_stats halolife_sync_measure(const halolife_sync *sync)
{
    return sync->stats;
}

bool halolife_sync_destroy(halolife_sync *sync)
{
    if (!sync) return true;
    if (sync->state == RUNNING) {
        halolife_sync_stop(sync);
        finish_run(sync, &(halolife_error){HALOLIFE_OK});
    }
    if (sync->has_supervisor) {
        sync->closing = true;
        event_count_up(&sync->runs);
        pthread_join(sync->supervisor, NULL);
    }
    MPI_Comm_free(&sync->comm);
    for (int i = 0; i < sync->count; i++) worker_join(&sync->workers[i], sync->state == STALLED);
    wiring_clear(&sync->wiring);
    if (sync->state == STALLED) return false;
    ports_destroy(sync->shared.ports);
    clock_destroy(sync->shared.clock);
    free(sync);
    return true;
}

static bool driven_by_user(const halolife_sync *sync, int asset)
{
    return asset >= 0 && asset < sync->count && !sync->workers[asset].has_thread;
}

bool halolife_sync_advance(halolife_sync *sync, int asset, int64_t *time)
{
    return driven_by_user(sync, asset) && worker_advance(&sync->workers[asset], time);
}

void halolife_sync_finish(halolife_sync *sync, int asset, const char *failure)
{
    if (driven_by_user(sync, asset)) worker_finish(&sync->workers[asset], failure);
}
