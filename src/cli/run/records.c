#include "cli/run/records.h"

#include "base/os/directory.h"
#include "cli/print.h"
#include "cli/run/disk.h"
#include "cli/run/files.h"
#include "files/series.h"
#include "io/output.h"
#include "sync/trace.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool check_frames(const life_run *run, bool make, halolife_error *error)
{
    const char *path = run->options.frames;
    bool ok =
        !path || run->job->rank != 0 ||
        (make ? directory_make(path) : directory_check(path, run_check_means(run))) ||
        error_invalid(error, "can't use '%s' as the frames directory: %s", path, strerror(errno));
    return error_agree(run->job->comm, ok, error);
}

static stats_plan plan_stats(const life_run *run, int64_t origin_population, int64_t population)
{
    const run_options *options = &run->options;
    return (stats_plan){options->stats,
                        options->checkpoint,
                        options->stats_every,
                        .origin = {run->origin.generation, origin_population},
                        .start = {run->first_generation, population},
                        .resumed = run->resumed};
}

bool run_records_check_dry(const life_run *run, halolife_error *error)
{
    const run_options *options = &run->options;
    MPI_Comm comm = run->job->comm;
    const stats_plan plan = plan_stats(run, -1, -1);
    const row_partition *table = &run->plan->partition;
    const int strips = options->ranks ? table->strips : run->plan->spec.strips;
    return check_frames(run, false, error) &&
           (!options->trace || trace_check(comm, options->trace, table->first_strip[run->job->rank],
                                           strips, BY_LOOKING, error)) &&
           error_agree(comm, !options->stats || run->job->rank != 0 || stats_check(&plan, error),
                       error);
}

static bool open_stats(life_run *run, halolife_error *error)
{
    run_records *records = &run->records;
    const int64_t population = run->resumed ? board_population(run->board) : run->origin_population;
    if (!board_check(run->board, error)) return false;
    const stats_plan plan = plan_stats(run, run->origin_population, population);
    records->populations = malloc(STATS_MOST_AT_ONCE * sizeof *records->populations);
    MPI_Comm comm = run->job->comm;
    if (!error_agree(comm, records->populations || error_no_memory(error), error) ||
        !error_agree(comm, run->job->rank != 0 || stats_open(&records->stats, &plan, error), error))
        return false;
    const int64_t first = records->stats.first;
    if (first != plan.origin.generation)
        print_message(run->job, "warning: %s lacks the rows before generation %" PRId64, plan.path,
                      first < 0 ? plan.start.generation : first);
    return true;
}

bool run_records_open(life_run *run, halolife_error *error)
{
    const run_options *options = &run->options;
    MPI_Comm comm = run->job->comm;
    // Another run may have made one of the directories while this one was being set up.
    if (!check_frames(run, false, error) ||
        (options->trace && !clock_check_trace(board_clock(run->board), options->trace, error)) ||
        !locks_take(comm, &run->locks, error))
        return false;
    // Opening the stats is both the last check and the first change to a file.
    if (options->stats && !run_files_write(run, open_stats, error)) return false;
    run->records.keeps = (record_kinds){options->stats, options->frames, options->trace};
    if (locks_take_with_directories(comm, &run->locks, error) && check_frames(run, true, error) &&
        (!options->trace || clock_trace(board_clock(run->board), options->trace, error)))
        return true;
    error->status = HALOLIFE_FAILED;
    return false;
}

void run_records_close(life_run *run)
{
    stats_close(&run->records.stats);
    free(run->records.populations);
}

void run_records_plan(life_run *run)
{
    if (!run->records.keeps.stats) return;
    board_epoch *epoch = &run->epoch;
    epoch->populations = run->records.populations;
    epoch->count_every = run->options.stats_every;
    epoch->first_count = run_until_due(run, epoch->count_every);
    if (epoch->generations / STATS_MOST_AT_ONCE >= epoch->count_every)
        epoch->generations = STATS_MOST_AT_ONCE * epoch->count_every;
}

bool run_records_stop_it(const life_run *run)
{
    const run_options *options = &run->options;
    return run->records.failure.status != HALOLIFE_OK &&
           (options->checkpoint || (options->output_count == 0 && !options->print_board));
}

static void note_failure(life_run *run, const halolife_error *cause)
{
    if (run->records.failure.status == HALOLIFE_OK) run->records.failure = *cause;
    if (board_check(run->board, &(halolife_error){HALOLIFE_OK}) && !run_records_stop_it(run) &&
        !run_is_finished(run))
        print_message(run->job, "warning: %s; going on without it, for the output", cause->message);
}

static void keep(life_run *run, bool *kept, run_writer *writer)
{
    halolife_error cause;
    if (!*kept || run_files_write(run, writer, &cause)) return;
    *kept = false;
    note_failure(run, &cause);
}

static bool append_stats(life_run *run, halolife_error *error)
{
    bool ok = run->job->rank != 0 || stats_append(&run->records.stats, run->epoch.populations,
                                                  board_counts_in(&run->epoch), error);
    return error_agree(run->job->comm, ok, error);
}

static bool flush_trace(life_run *run, halolife_error *error)
{
    return clock_flush_trace(board_clock(run->board), error);
}

void run_records_add_epoch(life_run *run)
{
    keep(run, &run->records.keeps.stats, append_stats);
    keep(run, &run->records.keeps.trace, flush_trace);
}

typedef struct {
    char text[PATH_MAX + 32];
} frame_path;

static frame_path path_of_frame(const life_run *run, int64_t generation)
{
    frame_path path;
    snprintf(path.text, sizeof path.text, "%s/" SERIES_FRAME_NAME, run->options.frames, generation);
    return path;
}

// A view depends on the one before it, which a resumed run reads from the previous frame.
static bool move_view(life_run *run, halolife_error *error)
{
    life_region *view = &run->records.view;
    const int64_t previous = run_generation(run) - run->options.frames_every;
    if (!view->width && previous >= run->origin.generation)
        *view = view_of_frame(run->job->comm, path_of_frame(run, previous).text);
    return view_follow(run->board, &run->metadata, view, error);
}

static bool write_frame(life_run *run, halolife_error *error)
{
    if (run_frames_follow_life(run) && !move_view(run, error)) return false;
    const life_metadata metadata = run_frame_metadata(run);
    return output_write(path_of_frame(run, metadata.generation).text, run->board, &metadata, error);
}

void run_records_add_frame(life_run *run)
{
    if (run_since_due(run, run->options.frames_every) == 0)
        keep(run, &run->records.keeps.frames, write_frame);
}

static bool sync_stats(life_run *run, halolife_error *error)
{
    bool ok = run->job->rank != 0 || stats_sync(&run->records.stats, error);
    return error_agree(run->job->comm, ok, error);
}

void run_records_sync(life_run *run)
{
    keep(run, &run->records.keeps.stats, sync_stats);
}

bool run_records_have_room(life_run *run)
{
    halolife_error cause;
    if (run_disk_check_epoch(run, &cause)) return true;
    run_records_sync(run);
    run->records.keeps = (record_kinds){false};
    clock_end_trace(board_clock(run->board));
    note_failure(run, &cause);
    return false;
}

bool run_records_check(const life_run *run, halolife_error *error)
{
    const halolife_error *failure = &run->records.failure;
    if (failure->status == HALOLIFE_OK) return true;
    *error = *failure;
    if (run->saved_generation != run_generation(run)) return false;
    error_set(error, HALOLIFE_FAILED, "%s; --resume goes on from generation %" PRId64 " in %s",
              failure->message, run->saved_generation, run->options.checkpoint);
    stats_salvage(&run->records.stats, error);
    return false;
}
