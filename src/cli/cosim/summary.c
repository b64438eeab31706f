#include "cli/cosim/summary.h"

#include "base/placement.h"
#include "base/ranks.h"
#include "cli/print.h"
#include "sync/plan.h"

#include <inttypes.h>

void cosim_summarise(const cli_job *job, const cosim_options *options, const cosim_crew *crew,
                     const cosim_outcome *outcome)
{
    int crowded = placement_crowded(placement_survey(job->node), crew->count);
    ranks_reduce(job->comm, &crowded, 1, MPI_INT, MPI_LOR);
    const cosim_system *system = crew->system;
    const halolife_sync_config *clock = &crew->settings.clock;
    const halolife_sync_stats lag = outcome->clock;
    const char *ender = outcome->ended_by < 0 ? NULL : system->assets[outcome->ended_by].name;
    const int64_t rows = options->output ? outcome->end / system->scenario->record_every + 1 : 0;
    const double rate = (double)outcome->steps / outcome->seconds;
    // clang-format off
    if (options->json) print_json(job, json_pack("{si si si sb sI sI sI sI ss? so sI sI sf sf s{sf sf sI} sI}",
        "assets", system->asset_count,
        "connections", system->connection_count,
        "ranks", job->ranks,
        "oversubscribed", crowded,
        "core_step_us", (json_int_t)clock->core_step,
        "max_delay_us", (json_int_t)clock->max_delay,
        "duration_us", (json_int_t)crew->settings.duration,
        "end_us", (json_int_t)outcome->end,
        "ended_by", ender,
        "output", print_name_as_json(options->output),
        "rows", (json_int_t)rows,
        "asset_steps", (json_int_t)outcome->steps,
        "seconds", outcome->seconds,
        "asset_steps_per_second", rate,
        "lag_us", "mean", lag.lag_mean, "stddev", lag.lag_stddev, "max", (json_int_t)lag.lag_max,
        "violations", (json_int_t)lag.violations));
    // clang-format on
    if (options->json || job->rank != 0) return;

    printf("assets      %d on %d rank%s%s, with %d connection%s\n", system->asset_count, job->ranks,
           print_plural(job->ranks), crowded ? ", more than there are CPUs" : "",
           system->connection_count, print_plural(system->connection_count));
    printf("simulated   %s", plan_time(outcome->end).text);
    if (ender)
        printf(" of %s, as %s asked to end there", plan_time(crew->settings.duration).text, ender);
    printf("\nclock       max delay %s, core step %s\n", plan_time(clock->max_delay).text,
           plan_time(clock->core_step).text);
    printf("lag         mean %.3f ms, stddev %.3f ms, max %.3f ms\n", lag.lag_mean / 1e3,
           lag.lag_stddev / 1e3, (double)lag.lag_max / 1e3);
    if (options->output)
        printf("output      %" PRId64 " row%s in %s\n", rows, print_plural(rows), options->output);
    else
        printf("output      none; --output FILE records the variables\n");
    printf("elapsed     %.6f s for %" PRId64 " asset steps, %.0f per second\n", outcome->seconds,
           outcome->steps, rate);
}
