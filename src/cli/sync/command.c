// halolife sync: assets that only take time, run through the public interface and measured.
#include "base/integer.h"
#include "base/mpi/ranks.h"
#include "cli/print.h"
#include "cli/slurm.h"
#include "cli/sync/options.h"
#include "cli/team.h"
#include "cli/timeline/timeline.h"
#include "files/lock.h"
#include "files/purpose.h"
#include "sync/config.h"
#include "sync/sync.h"

#include <inttypes.h>
#include <stdlib.h>

static double rate(halolife_sync_stats stats)
{
    return stats.steps ? (double)stats.steps / stats.seconds : 0;
}

static json_t *describe(const cli_job *job, const sync_options *options, halolife_sync_stats stats,
                        bool oversubscribed)
{
    json_t *steps = json_array();
    for (int i = 0; i < options->step_count; i++)
        json_array_append_new(steps, json_integer(options->steps[i]));
    // clang-format off
    return json_pack("{sI si sb so sI sI sI ss sI sf sf s{sf sf sI} sI}",
        "assets", (json_int_t)options->assets,
        "ranks", job->ranks,
        "oversubscribed", oversubscribed,
        "steps_us", steps,
        "core_step_us", (json_int_t)options->config.core_step,
        "max_delay_us", (json_int_t)options->config.max_delay,
        "duration_us", (json_int_t)options->duration,
        "advance", options->advance,
        "asset_steps", (json_int_t)stats.steps,
        "seconds", stats.seconds,
        "asset_steps_per_second", rate(stats),
        "lag_us", "mean", stats.lag_mean, "stddev", stats.lag_stddev,
                  "max", (json_int_t)stats.lag_max,
        "violations", (json_int_t)stats.violations);
    // clang-format on
}

static void summarise(const cli_job *job, const sync_options *options, halolife_sync_stats stats,
                      bool oversubscribed)
{
    printf("assets      %" PRId64 " on %d rank%s%s\n", options->assets, job->ranks,
           print_plural(job->ranks), oversubscribed ? ", more than there are CPUs" : "");
    printf("steps       ");
    for (int i = 0; i < options->step_count; i++)
        printf("%s%s", i ? "," : "", duration_us(options->steps[i]).text);
    printf(" for %s\n", duration_us(options->duration).text);
    printf("clock       max delay %s, core step %s, %s rules\n",
           duration_us(options->config.max_delay).text, duration_us(options->config.core_step).text,
           options->advance);
    if (options->ring >= 0)
        printf("ports       a ring with a delay of %s\n", duration_us(options->ring).text);
    printf("lag         mean %.3f ms, stddev %.3f ms, max %.3f ms\n", stats.lag_mean / 1e3,
           stats.lag_stddev / 1e3, (double)stats.lag_max / 1e3);
    printf("violations  %" PRId64 "\n", stats.violations);
    printf("elapsed     %.6f s for %" PRId64 " asset steps, %.0f per second\n", stats.seconds,
           stats.steps, rate(stats));
}

static halolife_sync *create(const cli_job *job, const sync_options *options, work_asset *works,
                             int count, halolife_error *error)
{
    halolife_sync_asset assets[HALOLIFE_SYNC_MAX_ASSETS];
    int64_t first = share_start(options->assets, job->ranks, job->rank);
    for (int i = 0; i < count; i++) {
        const int64_t number = first + i, source = (number + options->assets - 1) % options->assets;
        works[i] = (work_asset){.work = options->works[number % options->work_count],
                                .seed = options->seed,
                                .number = number,
                                .step = options->steps[number % options->step_count],
                                .delay = options->ring,
                                .source = source,
                                .source_step = options->steps[source % options->step_count]};
        assets[i] =
            (halolife_sync_asset){.step = works[i].step,
                                  .context = &works[i],
                                  .on_step = options->ring < 0 ? work_step : work_step_in_ring};
    }
    halolife_sync_config untraced = options->config;
    untraced.trace = NULL;
    halolife_sync *sync = halolife_sync_create(job->comm, &untraced, assets, count, error);
    if (!sync || options->ring < 0) return sync;
    for (int i = 0; i < count; i++) work_connect_ring(sync, i, &works[i]);
    if (sync_wire(sync, options->duration, error)) return sync;
    halolife_sync_destroy(sync);
    return NULL;
}

// The trace starts separately from the sync, so that the files are locked after all checks have
// passed and before any of them changes.
static bool open_files(const cli_job *job, halolife_sync *sync, const sync_options *options,
                       lock_set *locks, halolife_error *error)
{
    const char *trace = options->config.trace;
    const named_file timeline = {"--timeline", options->timeline};
    if (!trace && !options->timeline) return true;
    locks_add(locks, LOCK_FILE, options->timeline);
    locks_add(locks, LOCK_TRACE, trace);
    return error_agree(job->comm, job->rank != 0 || purpose_check_output(timeline, trace, error),
                       error) &&
           timeline_check(job, options->timeline, trace, BY_TRYING, error) &&
           (!trace || clock_check_trace(sync_own_clock(sync), trace, error)) &&
           locks_take_with_directories(job->comm, locks, error) &&
           (!trace || clock_trace(sync_own_clock(sync), trace, error));
}

static bool run(const cli_job *job, halolife_sync *sync, const sync_options *options,
                job_timeline *timeline, halolife_error *error)
{
    const clock_config *clock = clock_settings(sync_own_clock(sync));
    if (!timeline_begin(timeline, job, options->timeline, clock->assets, error)) return false;
    for (int i = 0; i < timeline->set.count; i++)
        lane_name(&timeline->set.lanes[i], "asset %d", clock->first_asset + i);
    clock_set_lanes(sync_own_clock(sync), timeline->set);
    if (!halolife_sync_start(sync, options->duration, error)) return false;
    const bool ok = halolife_sync_wait(sync, error);
    return !sync_has_stalled(sync) &&
           timeline_write(timeline, "sync", ok ? error : &(halolife_error){HALOLIFE_OK}) && ok;
}

// Collective. True if some asset of the job lacks a CPU of its own.
static bool survey(const cli_job *job, const sync_options *options, int count)
{
    cpu_placement placement = placement_survey(job->node);
    bool busy = false;
    for (int i = 0; i < options->work_count; i++) busy |= options->works[i].kind == WORK_BUSY;
    if (busy) team_warn_of_binding(job, placement, count);
    int oversubscribed = placement_oversubscribed(placement, count);
    ranks_reduce(job->comm, &oversubscribed, 1, MPI_INT, MPI_LOR);
    return oversubscribed;
}

static cli_needs needs(int argc, char **argv)
{
    (void)argc, (void)argv;
    return (cli_needs){.team = true, .team_calls_mpi = true};
}

static int measure(const cli_job *job, int argc, char **argv, halolife_error *error)
{
    sync_options options;
    if (!sync_options_parse(job, argc, argv, &options, error)) return error->status;
    int count = (int)(share_start(options.assets, job->ranks, job->rank + 1) -
                      share_start(options.assets, job->ranks, job->rank));
    work_asset *works = aligned_alloc(CACHE_LINES, (count + 1) * sizeof *works);
    bool ok = error_agree(job->comm, works || error_no_memory(error), error);
    halolife_sync *sync = ok ? create(job, &options, works, count, error) : NULL;
    lock_set locks = {slurm_lock_timeout(), print_own_message};
    ok = sync && open_files(job, sync, &options, &locks, error);
    bool oversubscribed = ok && survey(job, &options, count);
    job_timeline timeline = {0};
    ok = ok && run(job, sync, &options, &timeline, error);
    if (ok && options.json)
        print_json(job, describe(job, &options, halolife_sync_measure(sync), oversubscribed));
    else if (ok && job->rank == 0)
        summarise(job, &options, halolife_sync_measure(sync), oversubscribed);
    locks_release(&locks);
    if (halolife_sync_destroy(sync)) {
        free(works);
        timeline_free(&timeline);
    }
    // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): a stalled step may still read its work
    return ok ? HALOLIFE_OK : (int)error->status;
}

const cli_command command_sync = {"sync", &sync_syntax, needs, measure};
