#include "cli/cosim/summary.h"

#include "base/mpi/ranks.h"
#include "cli/print.h"

#include <inttypes.h>

typedef struct {
    const cosim_options *options;
    const cosim_instances *local;
    const cosim_outcome *outcome;
    int oversubscribed;
    const char *ended_by;
    int64_t rows;
    double rate;
} run_facts;

// A time in microseconds: an integer if it is whole, and otherwise a real.
static json_t *microseconds(const cosim_system *system, int64_t ticks)
{
    const int64_t per_us = system_ticks_per_us(system);
    return ticks % per_us ? json_real((double)ticks / (double)per_us)
                          : json_integer(ticks / per_us);
}

static int count_conversions(const cosim_system *system)
{
    int count = 0;
    for (int i = 0; i < system->connection_count; i++) count += system->connections[i].converts;
    return count;
}

static json_t *as_json(const run_facts *run)
{
    const cosim_instances *local = run->local;
    const cosim_system *system = local->system;
    const halolife_sync_stats lag = run->outcome->clock;
    const double per_us = (double)system_ticks_per_us(system);
    // clang-format off
    return json_pack("{si si si si sb sb so so so so so ss? so sI sI sf sf s{sf sf so} sI}",
        "assets", system->asset_count,
        "connections", system->connection_count,
        "conversions", count_conversions(system),
        "ranks", local->ranks,
        "oversubscribed", run->oversubscribed,
        "in_process", local->settings.in_process,
        "core_step_us", microseconds(system, local->core_step),
        "max_delay_us", microseconds(system, local->max_delay),
        "start_us", microseconds(system, system->start),
        "duration_us", microseconds(system, system->duration),
        "end_us", microseconds(system, system->start + run->outcome->end),
        "ended_by", run->ended_by,
        "output", print_name_as_json(run->options->output),
        "rows", (json_int_t)run->rows,
        "asset_steps", (json_int_t)run->outcome->steps,
        "seconds", run->outcome->seconds,
        "asset_steps_per_second", run->rate,
        "lag_us", "mean", lag.lag_mean / per_us, "stddev", lag.lag_stddev / per_us, "max", microseconds(system, lag.lag_max),
        "violations", (json_int_t)lag.violations);
    // clang-format on
}

// The factors are shown, because some FMUs define their units wrongly.
static void print_conversions(const cosim_system *system)
{
    enum { MOST_SHOWN = 10 };
    int shown = 0;
    for (int i = 0; i < system->connection_count && shown < MOST_SHOWN; i++) {
        const cosim_connection *c = &system->connections[i];
        if (!c->converts) continue;
        halolife_error line; // error_set removes control characters from the FMUs' text
        error_set(&line, HALOLIFE_OK, "%s.%s gets %s as %s: times %.9g, plus %.9g",
                  system->assets[c->to.asset].name, c->to.name, c->from.variable->unit->name,
                  c->to.variable->unit->name, c->conversion.factor / c->conversion.divisor,
                  c->conversion.offset / c->conversion.divisor);
        printf("%-12s%s\n", shown++ ? "" : "units", line.message);
    }
    if (count_conversions(system) > shown)
        printf("%-12sand %d more\n", "", count_conversions(system) - shown);
}

static void print_text(const run_facts *run)
{
    const cosim_instances *local = run->local;
    const cosim_system *system = local->system;
    const cosim_outcome *outcome = run->outcome;
    printf("assets      %d on %d rank%s%s, with %d connection%s\n", system->asset_count,
           local->ranks, print_plural(local->ranks),
           run->oversubscribed ? ", more than there are CPUs" : "", system->connection_count,
           print_plural(system->connection_count));
    print_conversions(system);
    printf("simulated   %s", duration_text(system_span(system, outcome->end)).text);
    if (run->ended_by) printf(" of %s", duration_text(system_span(system, system->duration)).text);
    if (system->start) printf(" from %s", duration_text(system_time(system, 0)).text);
    if (system->scenario->single_fmu)
        printf(" in steps of %s", duration_text(system_span(system, system->smallest_step)).text);
    if (run->ended_by) printf(", as %s asked to end there", run->ended_by);
    printf("\nclock       max delay %s, core step %s\n",
           duration_text(system_span(system, local->max_delay)).text,
           duration_text(system_span(system, local->core_step)).text);
    const double per_ms = 1e3 * (double)system_ticks_per_us(system);
    printf("lag         mean %.3f ms, stddev %.3f ms, max %.3f ms\n",
           outcome->clock.lag_mean / per_ms, outcome->clock.lag_stddev / per_ms,
           (double)outcome->clock.lag_max / per_ms);
    if (run->options->request.has_output)
        printf("output      %" PRId64 " row%s in %s\n", run->rows, print_plural(run->rows),
               run->options->output ? run->options->output : "standard output");
    else
        printf("output      none; --output FILE records the variables\n");
    printf("elapsed     %.6f s for %" PRId64 " asset steps, %.0f per second\n", outcome->seconds,
           outcome->steps, run->rate);
}

void cosim_summarise(const cli_job *job, const cosim_options *options, const cosim_instances *local,
                     const cosim_outcome *outcome)
{
    const cosim_system *system = local->system;
    run_facts run = {options,
                     local,
                     outcome,
                     placement_oversubscribed(local->settings.placement, local->count),
                     outcome->ended_by < 0 ? NULL : system->assets[outcome->ended_by].name,
                     options->request.has_output ? outcome->end / system->record_every + 1 : 0,
                     (double)outcome->steps / outcome->seconds};
    ranks_reduce(job->comm, &run.oversubscribed, 1, MPI_INT, MPI_LOR);
    if (options->json)
        print_json(job, as_json(&run));
    else if (job->rank == 0)
        print_text(&run);
}
