#include "sync/config.h"

#include "base/integer.h"
#include "base/mpi/agree.h"
#include "base/mpi/memory.h"
#include "base/mpi/placement.h"
#include "base/mpi/ranks.h"
#include "base/os/threads.h"
#include "base/text/number.h"

#include <math.h>
#include <stdio.h>

duration_words config_time(const clock_config *clock, int64_t time)
{
    return duration_text((duration_fraction){time, 1000000 * max64(clock->units_per_us, 1)});
}

config_words config_label(int number, const char *name)
{
    config_words words;
    if (name)
        snprintf(words.text, sizeof words.text, "asset %d (%.100s)", number, name);
    else
        snprintf(words.text, sizeof words.text, "asset %d", number);
    return words;
}

static bool check_time(const char *what, int64_t time, int64_t least, halolife_error *error)
{
    return (time >= least && time <= HALOLIFE_SYNC_MAX_TIME) ||
           error_invalid(error, "%s must be from %s to %s, not %s", what, duration_us(least).text,
                         duration_us(HALOLIFE_SYNC_MAX_TIME).text, duration_us(time).text);
}

static int64_t reduce(MPI_Comm comm, int64_t value, MPI_Op operation)
{
    ranks_reduce(comm, &value, 1, MPI_INT64_T, operation);
    return value;
}

bool config_check_until(MPI_Comm comm, int64_t until, halolife_error *error)
{
    const shared_setting end = {"the end time", agree_text(duration_us(until).text)};
    return agree_on(comm, &end, 1, error) && check_time(end.name, until, 0, error);
}

static double stall_timeout(const halolife_sync_config *config)
{
    return config->stall_timeout == 0 ? CONFIG_STALL_TIMEOUT : config->stall_timeout;
}

static bool agree_on_config(MPI_Comm comm, const halolife_sync_config *config,
                            halolife_error *error)
{
    const shared_setting settings[] = {
        {"what they create", agree_text("a time sync")},
        {"the max delay", agree_text(duration_us(config->max_delay).text)},
        {"the core step",
         agree_text(config->core_step ? duration_us(config->core_step).text : NULL)},
        {"the rules", agree_text(config->classic ? "classic" : "look-ahead")},
        {"the real-time factor", agree_real(config->realtime)},
        {"the stall timeout", agree_real(stall_timeout(config))},
        {"the trace", agree_text(config->trace)},
    };
    return agree_on(comm, settings, sizeof settings / sizeof *settings, error);
}

static bool check_config(const halolife_sync_config *config, int count, halolife_error *error)
{
    if (count < 0 || count > HALOLIFE_SYNC_MAX_ASSETS)
        return error_invalid(error, "a rank can have 0 to %d assets, not %d",
                             HALOLIFE_SYNC_MAX_ASSETS, count);
    if (!isfinite(config->realtime) || config->realtime < 0)
        return error_invalid(error, "the real-time factor can't be %s",
                             number_exact(config->realtime).text);
    if (isnan(config->stall_timeout) || config->stall_timeout < 0)
        return error_invalid(error, "the stall timeout can't be %s",
                             number_exact(config->stall_timeout).text);
    return check_time("the max delay", config->max_delay, 0, error) &&
           check_time("the core step", config->core_step, 0, error);
}

static bool check_assets(const halolife_sync_asset *assets, int first, int count,
                         halolife_error *error)
{
    for (int i = 0; i < count; i++) {
        config_words label = config_label(first + i, assets[i].name);
        char what[sizeof label.text + 16];
        snprintf(what, sizeof what, "the step of %s", label.text);
        if (!check_time(what, assets[i].step, 1, error)) return false;
        if (!assets[i].on_step && (assets[i].on_initialise || assets[i].on_reset))
            return error_invalid(error, "%s has callbacks but no on_step", label.text);
    }
    return true;
}

int64_t config_least_delay(const clock_config *clock, int64_t step)
{
    return clock->classic ? 1 : clock->core_step + step - gcd64(clock->core_step, step);
}

static bool check_deadlock(const clock_config *clock, const halolife_sync_asset *assets,
                           halolife_error *error)
{
    int64_t needed = 0;
    for (int i = 0; i < clock->assets; i++)
        needed = max64(needed, config_least_delay(clock, assets[i].step));
    needed = reduce(clock->comm, needed, MPI_MAX);
    for (int i = 0; i < clock->assets && clock->max_delay < needed; i++)
        if (config_least_delay(clock, assets[i].step) == needed)
            return error_invalid(error,
                                 "a max delay of %s could deadlock %s, with its step of %s and a "
                                 "core step of %s; the smallest max delay that works is %s",
                                 config_time(clock, clock->max_delay).text,
                                 config_label(clock->first_asset + i, assets[i].name).text,
                                 config_time(clock, assets[i].step).text,
                                 config_time(clock, clock->core_step).text,
                                 config_time(clock, needed).text);
    return true;
}

// Collective over the ranks of a node. The raised default stack size also applies to threads that
// drive assets without callbacks, as Python's do, and to threads that an asset starts itself.
static bool provide_stacks(MPI_Comm node, const halolife_sync_asset *assets, int count,
                           halolife_error *error)
{
    threads_raise_default_stack();
    int threads = 0;
    for (int i = 0; i < count; i++) threads += assets[i].on_step != NULL;
    return memory_check(node, 0, threads, (memory_purpose){"time sync", "a higher limit", true},
                        error);
}

bool config_resolve(MPI_Comm comm, const halolife_sync_config *config, int64_t units_per_us,
                    const halolife_sync_asset *assets, int count, clock_config *clock,
                    halolife_error *error)
{
    if (!agree_on_config(comm, config, error) ||
        !error_agree(comm, check_config(config, count, error), error))
        return false;
    int ranks;
    MPI_Comm_size(comm, &ranks);
    const int first = ranks_sum_before(comm, count);
    if (!error_agree(comm, check_assets(assets, first, count, error), error)) return false;

    int64_t smallest_step = INT64_MAX;
    for (int i = 0; i < count; i++) smallest_step = min64(smallest_step, assets[i].step);
    smallest_step = reduce(comm, smallest_step, MPI_MIN);
    if (smallest_step == INT64_MAX) return error_invalid(error, "the job has no assets");

    MPI_Comm node = ranks_of_node(comm);
    const cpu_placement placement = placement_survey(node);
    const bool has_stacks = provide_stacks(node, assets, count, error);
    MPI_Comm_free(&node);
    if (!error_agree(comm, has_stacks, error)) return false;
    int busy_threads = count + (ranks > 1); // a supervisor has work only between ranks
    *clock = (clock_config){
        .comm = comm,
        .assets = count,
        .first_asset = first,
        .core_step = config->core_step ? config->core_step : smallest_step,
        .max_delay = config->max_delay,
        .oversubscribed = placement_oversubscribed(placement, busy_threads),
        .classic = config->classic,
        .pace = config->realtime * 1e6 * (double)units_per_us,
        .units_per_us = units_per_us,
        .supervised = true,
        .stall_timeout = stall_timeout(config),
    };
    return error_agree(comm, check_deadlock(clock, assets, error), error);
}
