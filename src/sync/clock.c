// Making a clock, and what happens between its runs.
#include "base/integer.h"
#include "base/mpi/ranks.h"
#include "base/os/wall.h"
#include "sync/state.h"

#include <math.h>

static bool check_thread_level(const clock_config *config, int ranks, halolife_error *error)
{
    if (ranks == 1 || ranks_thread_level(config->comm) >= MPI_THREAD_SERIALIZED ||
        (config->assets <= 1 && !config->supervised))
        return true;
    return error_invalid(
        error, "time sync on several ranks needs MPI_THREAD_SERIALIZED, which MPI_Init_thread "
               "didn't provide; use one rank, or an MPI that supports threads");
}

sync_clock *clock_create(const clock_config *config, halolife_error *error)
{
    const int ranks = ranks_count(config->comm);
    memory_pool pool = {0};
    sync_clock *clock = NULL;
    const bool ok = check_thread_level(config, ranks, error) && pool_fill(&pool, clock, 1, error) &&
                    pool_fill(&pool, clock->assets, config->assets, error) &&
                    pool_fill(&pool, clock->awaited, config->assets, error);
    if (!error_agree(config->comm, ok, error)) {
        pool_free(&pool);
        return NULL;
    }
    clock->config = *config;
    clock->config.comm = ranks_duplicate(config->comm);
    clock->ranks = ranks;
    clock->pool = pool;
    clock->stall_timeout = config->stall_timeout;
    clock->round = MPI_REQUEST_NULL;
    return clock;
}

const clock_config *clock_settings(const sync_clock *clock)
{
    return &clock->config;
}

void clock_set_transport(sync_clock *clock, sync_transport *transport)
{
    clock->transport = transport;
}

void clock_set_lanes(sync_clock *clock, lane_set lanes)
{
    clock->lanes = lanes;
}

timeline_lane *clock_lane(const sync_clock *clock, int asset)
{
    return lanes_at(clock->lanes, asset);
}

void clock_set_stall_handler(sync_clock *clock, clock_stall_handler *on_stall, void *context)
{
    clock->on_stall = on_stall;
    clock->stall_context = context;
}

bool clock_check_trace(const sync_clock *clock, const char *directory, halolife_error *error)
{
    const clock_config *config = &clock->config;
    return trace_check(config->comm, directory, config->first_asset, config->assets, BY_TRYING,
                       error);
}

bool clock_trace(sync_clock *clock, const char *directory, halolife_error *error)
{
    const clock_config *config = &clock->config;
    clock->trace = trace_create(config->comm, directory, config->first_asset, config->assets,
                                max64(config->units_per_us, 1), error);
    return clock->trace;
}

void clock_destroy(sync_clock *clock)
{
    if (!clock) return;
    trace_destroy(clock->trace);
    ranks_free(clock->config.comm);
    pool_free(&clock->pool);
}

// The job's assets stand between `minimum` and `maximum`.
static void open_run(sync_clock *clock, int64_t minimum, int64_t maximum)
{
    int running = 0;
    int64_t step = clock->config.core_step;
    clock->paced_from = clock->origin + divide_up(maximum - clock->origin, step) * step;
    clock->paced_at = wall_now();
    for (int i = 0; i < clock->config.assets; i++) {
        clock_asset *asset = &clock->assets[i];
        atomic_store(&asset->published, asset->retired ? CLOCK_GONE : asset->time);
        atomic_store(&asset->runnable_since, asset->retired ? INFINITY : clock->paced_at);
        running += !asset->retired;
    }
    clock->end = CLOCK_GONE;
    clock->outcome[ROUND_ALL_LEFT] = false;
    atomic_store(&clock->running, running);
    atomic_store(&clock->known_minimum, minimum);
    atomic_store(&clock->stopped.count, 0);
    atomic_store(&clock->ticks.count, 0);
    clock_raise(clock, minimum);
}

void clock_begin(sync_clock *clock, int64_t start)
{
    for (int i = 0; i < clock->config.assets; i++) clock->assets[i] = (clock_asset){.time = start};
    clock->origin = start;
    open_run(clock, start, start);
}

void clock_resume(sync_clock *clock)
{
    int64_t least[2] = {CLOCK_GONE, -clock->origin}; // of the times, and of their negatives
    for (int i = 0; i < clock->config.assets; i++) {
        if (clock->assets[i].retired) continue;
        least[0] = min64(least[0], clock->assets[i].time);
        least[1] = min64(least[1], -clock->assets[i].time);
    }
    ranks_reduce(clock->config.comm, least, 2, MPI_INT64_T, MPI_MIN);
    open_run(clock, least[0], -least[1]);
}

void clock_limit(sync_clock *clock, int64_t end)
{
    clock->end = end;
}

void clock_end(sync_clock *clock)
{
    if (clock->ranks > 1 && !clock->config.supervised) rounds_finish(clock);
}

void clock_end_trace(sync_clock *clock)
{
    trace_destroy(clock->trace);
    clock->trace = NULL;
}

bool clock_flush_trace(sync_clock *clock, halolife_error *error)
{
    return !clock->trace ||
           error_agree(clock->config.comm, trace_flush(clock->trace, error), error);
}

int64_t clock_time(const sync_clock *clock, int asset)
{
    return clock->assets[asset].time;
}

halolife_sync_stats clock_measure(const sync_clock *clock)
{
    enum { STEPS, VIOLATIONS, STEPPERS, COUNTS };
    enum { LAGS, DEVIATIONS, SUMS };
    int64_t counts[COUNTS] = {0}, max = INT64_MIN;
    double sums[SUMS] = {0};
    for (int i = 0; i < clock->config.assets; i++) {
        const lag_sums *lag = &clock->assets[i].lag;
        if (lag->steps == 0) continue;
        double steps = (double)lag->steps, offset = lag->sum / steps;
        counts[STEPS] += lag->steps;
        counts[VIOLATIONS] += lag->violations;
        counts[STEPPERS]++;
        sums[LAGS] += (double)lag->first * steps + lag->sum;
        sums[DEVIATIONS] += sqrt(fmax(lag->squares / steps - offset * offset, 0));
        max = max64(max, lag->max);
    }
    MPI_Comm comm = clock->config.comm;
    ranks_reduce(comm, counts, COUNTS, MPI_INT64_T, MPI_SUM);
    ranks_reduce(comm, sums, SUMS, MPI_DOUBLE, MPI_SUM);
    ranks_reduce(comm, &max, 1, MPI_INT64_T, MPI_MAX);
    if (counts[STEPS] == 0) return (halolife_sync_stats){0};
    return (halolife_sync_stats){.steps = counts[STEPS],
                                 .lag_mean = sums[LAGS] / (double)counts[STEPS],
                                 .lag_stddev = sums[DEVIATIONS] / (double)counts[STEPPERS],
                                 .lag_max = max,
                                 .violations = counts[VIOLATIONS]};
}
