#include "cli/run/epochs.h"
#include "cli/progress.h"

#include "base/integer.h"
#include "base/mpi/ranks.h"
#include "base/os/wall.h"
#include "cli/run/checkpoint.h"
#include "cli/run/files.h"
#include "cli/run/plane.h"
#include "cli/run/records.h"
#include "cli/signals.h"

#include <inttypes.h>
#include <math.h>

// A small board is bound by latency and not by the nominal rate, so the first epoch is kept short.
enum { LONGEST_FIRST_EPOCH = 1024, EPOCH_GROWTH = 4 };

// What one rank may know and all must act on. The ranks take the maximum of each.
typedef struct {
    double signal, seconds_unsaved, epoch_seconds;
} job_status;

static job_status share_status(const life_run *run, double took)
{
    double status[] = {run->options.checkpoint ? signals_pending() : 0, wall_now() - run->saved_at,
                       took};
    ranks_reduce(run->job->comm, status, 3, MPI_DOUBLE, MPI_MAX);
    return (job_status){status[0], status[1], status[2]};
}

static double epoch_seconds(const run_options *options)
{
    return options->checkpoint ? 0.3 : 1.5;
}

// The reach is the number of generations that are expected to fit into an epoch's wall time.
static double first_reach(const life_run *run)
{
    // With a checkpoint, signals must be answered in time even if the nominal pace is far off.
    if (run->options.checkpoint) return 1;
    return fmin(epoch_seconds(&run->options) * run->plan->nominal_pace, LONGEST_FIRST_EPOCH);
}

static double next_reach(const life_run *run, double reach, double took)
{
    double generations = (double)run->epoch.generations;
    double seconds = epoch_seconds(&run->options);
    if (run->options.checkpoint_microseconds)
        seconds = fmin(seconds, 1e-6 * (double)run->options.checkpoint_microseconds);
    return fmin(EPOCH_GROWTH * fmax(reach, 1), seconds * generations / fmax(took, 1e-9));
}

// An epoch is whole sweeps, since part of one costs a whole exchange and a whole pass over memory.
// It is shorter only if a checkpoint would otherwise be late.
static int64_t epoch_length(const life_run *run, double reach)
{
    const double longest_in_reaches = 2.5;
    const int64_t depth = run->plan->halo_depth, longest = (int64_t)(longest_in_reaches * reach);
    return longest >= depth || !run->options.checkpoint ? depth * max64(1, (int64_t)reach / depth)
                                                        : plan_short_step(run->plan, longest);
}

static void plan_epoch(life_run *run, double reach)
{
    const run_options *options = &run->options;
    int64_t limit = run->safe_generation - run_generation(run);
    if (run->records.keeps.frames) limit = min64(limit, run_until_due(run, options->frames_every));
    if (options->checkpoint_every)
        limit = min64(limit, run_until_due(run, options->checkpoint_every));
    if (run->search) limit = min64(limit, period_until_due(run->search));

    const int64_t length = (double)limit <= reach ? limit : min64(epoch_length(run, reach), limit);
    run->epoch = (board_epoch){.generations = length};
    run_records_plan(run);
    run->epoch.later = run->last_generation - run_generation(run) - run->epoch.generations;
}

static bool advance(life_run *run, double *took, halolife_error *error)
{
    const board_epoch *epoch = &run->epoch;
    const double began = wall_now(), evolved = board_evolve_seconds(run->board);
    placement_pin_first(run->pins, true);
    bool ok = run->options.verify ? verify_advance(run->board, epoch, &run->verification, error)
                                  : board_advance(run->board, epoch, error);
    placement_pin_first(run->pins, false);
    *took = wall_now() - began;
    if (run->options.verify)
        run->seconds.verify += fmax(0, *took - (board_evolve_seconds(run->board) - evolved));
    run->failed = !ok;
    return ok;
}

static bool check_period(life_run *run, halolife_error *error)
{
    const double began = wall_now();
    if (!run->search) run->search = period_create(run->board, run->origin.generation, error);
    const bool ok = run->search && period_check(run->search, error);
    run->seconds.search += wall_now() - began;
    return ok;
}

static bool checkpoint_is_due(const life_run *run, job_status status)
{
    const run_options *options = &run->options;
    int64_t generation = run_generation(run);
    if (!options->checkpoint || generation == run->saved_generation) return false;
    if (status.signal != 0 || run_is_finished(run) || run_is_at_edge(run)) return true;
    if (generation == run->first_generation) return false;
    if (run_records_stop_it(run)) return true;
    if (options->checkpoint_every) return run_since_due(run, options->checkpoint_every) == 0;
    return options->checkpoint_microseconds &&
           1e6 * status.seconds_unsaved >= (double)options->checkpoint_microseconds;
}

static void show_progress(cli_progress *progress, const life_run *run)
{
    const int64_t origin = run->origin.generation, reached = run_generation(run);
    if (!progress_is_due(progress) || reached == run->last_generation) return;
    const double all = (double)(run->last_generation - origin);
    char place[64];
    snprintf(place, sizeof place, "generation %" PRId64 " of %" PRId64, reached,
             run->last_generation);
    progress_show(progress, (double)(reached - origin) / all,
                  (double)(run->first_generation - origin) / all, place);
}

// Stopping the workers and starting them again takes time. It is added to the `part` that caused
// it.
static void count_pause(life_run *run, double *part)
{
    const double counted = run->seconds.setup + board_evolve_seconds(run->board) +
                           run->seconds.verify + run->seconds.search + run->seconds.output;
    *part += fmax(0, wall_now() - run->job->started - counted);
}

// A generation's stats and frame are stored before its checkpoint, so a resume leaves no gap.
// A frame that fails is the first thing that the resumed run writes.
static bool run_to_the_end(life_run *run, cli_progress *progress, halolife_error *error)
{
    double reach = first_reach(run), took = 0;
    for (;;) {
        if (!run_plane_extend(run, error)) return false;
        run_records_add_frame(run);
        job_status status = share_status(run, took);
        if (checkpoint_is_due(run, status)) {
            run_records_sync(run);
            if (!run_files_write(run, run_checkpoint_write, error)) return false;
            status =
                share_status(run, took); // it also serves a signal that came while it was written
        }
        if (run_is_finished(run) || run_records_stop_it(run)) return true;
        if (run_is_at_edge(run)) return run_plane_refuse(run, error);
        run->stop_signal = (int)status.signal;
        if (run->stop_signal) return true;

        if (run->epoch.generations) reach = next_reach(run, reach, status.epoch_seconds);
        plan_epoch(run, reach);
        if (!run_records_have_room(run)) {
            run->epoch = (board_epoch){0};
            continue;
        }
        const bool is_first = run_generation(run) == run->first_generation;
        if (!advance(run, &took, error)) return false;
        const bool for_search = run->search && period_until_due(run->search) == 0;
        count_pause(run, is_first     ? &run->seconds.setup
                         : for_search ? &run->seconds.search
                                      : &run->seconds.output);
        run_records_add_epoch(run);
        if (run->search && !check_period(run, error)) return false;
        show_progress(progress, run);
    }
}

bool run_epochs(life_run *run, halolife_error *error)
{
    run->verification = verify_begin(run->plan, run->last_generation - run->first_generation);
    if (run->options.stop_when_settled && !check_period(run, error)) return false;
    run->saved_at = wall_now();
    cli_progress progress = progress_begin(run->job);
    bool ok = run_to_the_end(run, &progress, error);
    progress_end(&progress);
    return ok;
}
