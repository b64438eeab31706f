#include "cli/ensemble/summary.h"

#include "base/os/memory.h"
#include "base/os/wall.h"
#include "base/text/number.h"
#include "cli/print.h"

#include <halolife/version.h>
#include <inttypes.h>
#include <math.h>

// The first three are the most in any rank.
typedef struct {
    double threads, planned_bytes, peak_bytes;
    double seconds, rate; // the second in soups of this run, and for the whole command
} job_figures;

static const char *kernel_of(const ensemble_run *run)
{
    return run->team.kernel ? run->team.kernel->name : DEVICE_KERNEL;
}

static double disk_bytes(const ensemble_run *run)
{
    double bytes = ensemble_stores(&run->options) ? run->layout.bytes : 0;
    for (ensemble_table i = 0; i < ENSEMBLE_TABLES; i++)
        if (run->options.tables[i] && !ensemble_prints(&run->options, i))
            bytes += tables_bytes(&run->layout, i);
    return bytes;
}

static void print_setting(FILE *out, const ensemble_run *run, job_figures figures)
{
    static const char *const singular[SPEC_LISTS] = {"rule", "size", "density", "seed"};
    const ensemble_spec *spec = &run->options.spec;
    fprintf(out, "soups       %" PRId64, spec_soups(spec));
    for (spec_list list = 0; list < SPEC_LISTS; list++)
        fprintf(out, "%s %" PRId64 " %s", list ? " x" : ":", spec_count(spec, list),
                spec_count(spec, list) == 1 ? singular[list] : spec_list_name(list));
    fprintf(out, "\nboards      %s, for up to %" PRId64 " generation%s\n",
            spec->torus ? "torus" : "dead border", spec->generations,
            print_plural(spec->generations));
    fprintf(out, "engine      %d rank%s x %.0f thread%s, %s kernel\n", run->job->ranks,
            print_plural(run->job->ranks), figures.threads, print_plural((int64_t)figures.threads),
            kernel_of(run));
}

static void print_plan(const ensemble_run *run, job_figures figures)
{
    const ensemble_options *options = &run->options;
    const bool fits = run->misfit.status == HALOLIFE_OK;
    printf("memory      %s for a rank's soups\n", number_of_bytes(figures.planned_bytes).text);
    printf("disk        about %s\n", number_of_bytes(disk_bytes(run)).text);
    printf("fits here   %s%s\n", fits ? "yes" : "no: ", fits ? "" : run->misfit.message);
    const char *label = "writes";
    for (ensemble_table i = 0; i < ENSEMBLE_TABLES; i++) {
        if (!options->tables[i]) continue;
        printf("%-12s%s (%s)\n", label, options->tables[i], ensemble_table_options[i]);
        label = "";
    }
    if (options->checkpoint)
        printf("%-12s%s (--checkpoint%s)\n", label, options->checkpoint,
               run->resumed ? ", resumed" : "");
    if (!ensemble_stores(options)) puts("writes      no file");
}

static void print_outcome(FILE *out, const ensemble_run *run, job_figures figures)
{
    const soup_totals totals = run->totals;
    fprintf(out, "settled     %" PRId64 " of %" PRId64 "%s", totals.settled, totals.soups,
            run->stop_signal ? " so far" : "");
    if (totals.settled)
        fprintf(out, ", with a mean lifetime of %.1f", totals.lifetimes / (double)totals.settled);
    fprintf(out, "\nseconds     %.3f: setup %.3f, evolve %.3f, output %.3f\n", figures.seconds,
            run->setup_seconds, run->evolve_seconds, run->output_seconds);
    if (figures.rate > 0)
        fprintf(out, "rate        %s soups/s\n", number_rounded(figures.rate).text);
    fprintf(out, "memory      %s at its peak%s\n", number_of_bytes(figures.peak_bytes).text,
            run->job->ranks > 1 ? ", in the rank that took most" : "");
}

static json_t *setting_as_json(const ensemble_run *run, job_figures figures)
{
    const ensemble_spec *spec = &run->options.spec;
    json_t *o =
        json_pack("{ss ss sI sI sI si si ss}", "version", halolife_version(), "boundary",
                  run->options.boundary, "generations", (json_int_t)spec->generations, "soups",
                  (json_int_t)spec_soups(spec), "points", (json_int_t)spec_points(spec), "ranks",
                  run->job->ranks, "threads", (int)figures.threads, "kernel", kernel_of(run));
    for (spec_list list = 0; list < SPEC_LISTS; list++)
        json_object_set_new(o, spec_list_name(list), json_integer(spec_count(spec, list)));
    return o;
}

static json_t *plan_as_json(const ensemble_run *run, job_figures figures)
{
    json_t *writes = json_array();
    for (ensemble_table i = 0; i < ENSEMBLE_TABLES; i++)
        if (run->options.tables[i])
            json_array_append_new(writes, print_name_as_json(run->options.tables[i]));
    if (run->options.checkpoint)
        json_array_append_new(writes, print_name_as_json(run->options.checkpoint));
    return json_pack("{sI sI sb so}", "memory_per_rank_bytes", (json_int_t)figures.planned_bytes,
                     "disk_bytes", (json_int_t)fmin(disk_bytes(run), 9e18), "fits",
                     run->misfit.status == HALOLIFE_OK, "writes", writes);
}

static json_t *outcome_as_json(const ensemble_run *run, job_figures figures)
{
    const soup_totals totals = run->totals;
    return json_pack(
        "{sI sI sI so sf s{sf sf sf sf} sI sI}", "finished", (json_int_t)totals.soups, "resumed",
        (json_int_t)run->earlier.soups, "settled", (json_int_t)totals.settled, "lifetime_mean",
        totals.settled ? json_real(totals.lifetimes / (double)totals.settled) : json_null(),
        "soups_per_second", figures.rate, "seconds", "total", figures.seconds, "setup",
        run->setup_seconds, "evolve", run->evolve_seconds, "output", run->output_seconds,
        "requests", (json_int_t)run->requests, "peak_memory_bytes", (json_int_t)figures.peak_bytes);
}

void ensemble_summary_print(const ensemble_run *run)
{
    double most[] = {run->team.threads, run->rank_bytes, memory_peak()};
    ranks_reduce(run->job->comm, most, 3, MPI_DOUBLE, MPI_MAX);
    if (run->job->rank > 0) return;
    const double seconds = wall_now() - run->job->started;
    const job_figures figures = {most[0], most[1], most[2], seconds,
                                 (double)(run->totals.soups - run->earlier.soups) / seconds};
    const bool dry = run->options.dry_run;
    if (run->options.json) {
        json_t *o = setting_as_json(run, figures);
        json_t *more = (dry ? plan_as_json : outcome_as_json)(run, figures);
        json_object_update(o, more);
        json_decref(more);
        print_json(run->job, o);
        return;
    }
    // A printed table has standard output to itself, so that it can go down a pipe.
    FILE *out = !dry && ensemble_prints_any(&run->options) ? stderr : stdout;
    print_setting(out, run, figures);
    if (dry)
        print_plan(run, figures);
    else
        print_outcome(out, run, figures);
}
