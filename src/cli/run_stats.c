// The population over time. The strips count it as they sweep, so a row costs no stop.
#include "cli/run.h"

#include "cli/print.h"
#include "io/replace.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ROWS_PER_LEG = 1 << 16 };

static bool fail(const life_run *run, halolife_error *error)
{
    return error_failed(error, "can't write %s: %s", run->options.stats, strerror(errno));
}

static bool flush(const life_run *run, halolife_error *error)
{
    return (fflush(run->stats) == 0 && !ferror(run->stats)) || fail(run, error);
}

void run_stats_print_row(FILE *stream, int64_t generation, int64_t population)
{
    fprintf(stream, "%" PRId64 ",%" PRId64 "\n", generation, population);
}

static bool write_beginning(life_run *run, halolife_error *error)
{
    int64_t first = -1;
    fputs("generation,population\n", run->stats);
    if (run->resumed && !run_stats_read(run, run->stats, &first, error)) return false;
    if (first < 0 && run_since_due(run, run->options.stats_every) == 0) {
        first = run->scene.generation;
        run_stats_print_row(run->stats, first, run->first_population);
    }
    if (first != run->origin.generation)
        print_message(run->job, "warning: %s lacks the rows before generation %" PRId64,
                      run->options.stats, first < 0 ? run->scene.generation : first);
    return flush(run, error);
}

// The beginning replaces the old file like any output. Then the stream goes on in the new one.
static bool open_file(life_run *run, halolife_error *error)
{
    replacement file;
    if (!replace_begin(&file, run->options.stats, error)) return false;
    run->stats = fdopen(dup(file.fd), "w");
    return replace_end(&file, run->stats ? write_beginning(run, error) : fail(run, error), error);
}

bool run_stats_open(life_run *run, halolife_error *error)
{
    run->first_population = run->resumed ? board_population(run->board) : run->origin_population;
    run->census = malloc(ROWS_PER_LEG * sizeof *run->census);
    bool ok = run->census ? run->job->rank != 0 || open_file(run, error) : fail(run, error);
    return error_agree(run->job->comm, ok, error);
}

void run_stats_plan(life_run *run)
{
    board_leg *leg = &run->leg;
    leg->census = run->census;
    leg->census_every = run->options.stats_every;
    leg->census_first = run_until_due(run, leg->census_every);
    if (leg->generations / ROWS_PER_LEG >= leg->census_every)
        leg->generations = ROWS_PER_LEG * leg->census_every;
}

bool run_stats_append(life_run *run, halolife_error *error)
{
    const board_leg *leg = &run->leg;
    const int64_t *population = leg->census, began = run->scene.generation - leg->generations;
    bool ok = true;
    if (run->job->rank == 0) {
        for (int64_t g = leg->census_first; g <= leg->generations; g += leg->census_every)
            run_stats_print_row(run->stats, began + g, *population++);
        ok = flush(run, error);
    }
    return error_agree(run->job->comm, ok, error);
}

bool run_stats_sync(const life_run *run, halolife_error *error)
{
    bool ok = run->job->rank != 0 || fsync(fileno(run->stats)) == 0 || fail(run, error);
    return error_agree(run->job->comm, ok, error);
}

void run_stats_close(life_run *run)
{
    if (run->stats) fclose(run->stats);
    free(run->census);
}
