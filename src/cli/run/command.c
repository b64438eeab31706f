// `halolife run`: check everything, start or resume, advance, write the results, and report.
#include "cli/run/state.h"

#include "base/os/environment.h"
#include "base/os/wall.h"
#include "cli/print.h"
#include "cli/run/disk.h"
#include "cli/run/dry_run.h"
#include "cli/run/epochs.h"
#include "cli/run/files.h"
#include "cli/run/records.h"
#include "cli/run/region.h"
#include "cli/run/start.h"
#include "cli/run/summary.h"
#include "cli/signals.h"
#include "cli/team.h"
#include "files/pipe.h"

#include <inttypes.h>
#include <stdlib.h>

// Collective. Each notice is printed once, for the first rank that it applies to.
static void announce_device(const life_run *run)
{
    const board_plan *plan = run->plan;
    const cli_job *job = run->job;
    halolife_error notice;
    error_set(&notice, HALOLIFE_OK,
              "--threads %" PRId64 " is cut down to 1 in rank %d, which drives a device",
              run->options.threads, job->rank);
    if (!error_agree(job->comm, !plan->on_device || run->options.threads <= 1, &notice))
        print_message(job, "%s", notice.message);

    const bool astray = plan->on_device && plan->device.info.kind == DEVICE_CPU &&
                        run->options.device == DEVICE_IN_TURN &&
                        environment_number("SLURM_GPUS_ON_NODE", 0) > 0;
    error_set(&notice, HALOLIFE_OK,
              "warning: Slurm has given the job GPUs, but %s is a CPU; the GPUs' OpenCL driver may "
              "be missing",
              plan->device.label);
    if (!error_agree(job->comm, !astray, &notice)) print_message(job, "%s", notice.message);
}

// Comes after every check, so that a refusal is the only line.
static void announce(const life_run *run)
{
    const board_plan *plan = run->plan;
    for (int i = 0; i < run->warnings.count; i++)
        print_message(run->job, "warning: %s", run->warnings.lines[i]);
    if (!run->options.ranks) team_warn_of_binding(run->job, run->placement, plan->threads);
    if (plan->devices) announce_device(run);
    if (plan->halo_depth < run->options.halo_depth)
        print_message(run->job,
                      "--halo-depth %" PRId64 " is cut down to %" PRId64
                      ", because a halo can't be deeper than the thinnest strip%s",
                      run->options.halo_depth, plan->halo_depth,
                      plan->halo_depth == edge_most_depth(plan->cols) ? ", or larger than 16 GB"
                                                                      : "");
    run_region_warn(run);
    run_disk_warn(run);
    if (run->resumed && !run->options.dry_run)
        print_message(run->job, "resuming from %s at generation %" PRId64 " of %" PRId64,
                      run->options.checkpoint, run->first_generation, run->last_generation);
}

static bool dry_run(life_run *run, halolife_error *error)
{
    if (!run_files_check(run, error) || !run_start(run, error) ||
        !run_records_check_dry(run, error))
        return false;
    announce(run);
    return run_dry_print(run, error);
}

static bool begin_timeline(life_run *run, halolife_error *error)
{
    job_timeline *timeline = &run->timeline;
    if (!timeline_begin(timeline, run->job, run->options.timeline, run->plan->spec.strips, error))
        return false;
    const int first = run->plan->partition.first_strip[run->job->rank];
    for (int i = 0; i < timeline->set.count; i++)
        lane_name(&timeline->set.lanes[i], "worker %d", first + i);
    board_set_lanes(run->board, timeline->set);
    return true;
}

static bool write_timeline(life_run *run, halolife_error *error)
{
    return timeline_write(&run->timeline, "run", error);
}

static bool carry_out(life_run *run, halolife_error *error)
{
    const run_options *options = &run->options;
    if (!run_files_check(run, error) || !run_start(run, error) || !begin_timeline(run, error) ||
        !run_records_open(run, error))
        return false;
    run->seconds.setup = wall_now() - run->job->started - run->seconds.output;
    announce(run);

    halolife_error later; // the first failure is the one to tell
    bool ok = run_epochs(run, error);
    run_records_sync(run);
    ok = run_records_check(run, ok ? error : &later) && ok;
    // Whatever else has failed, the outputs can still save the result.
    if (!run->failed && run_is_finished(run))
        ok = run_files_write(run, run_files_write_outputs, ok ? error : &later) && ok;
    // A finished run that is resumed again keeps the timeline of its work.
    const bool only_resumed = run->resumed && run_generation(run) == run->first_generation;
    if (options->timeline && !only_resumed)
        ok = run_files_write(run, write_timeline, ok ? error : &later) && ok;
    if (!ok) return false;
    if (run->stop_signal)
        print_message(run->job,
                      "stopped by %s at generation %" PRId64 " of %" PRId64
                      "; --resume goes on from the checkpoint %s",
                      signals_name(run->stop_signal), run_generation(run), run->last_generation,
                      options->checkpoint);
    return run_summary_print(run, error);
}

static cli_needs needs(int argc, char **argv)
{
    run_options options;
    run_options_parse(argc, argv, &options, &(halolife_error){HALOLIFE_OK});
    const bool team = !run_on_device(&options) && team_may_be_several((int)options.threads);
    // Under srun, a thread drains the standard input of the ranks that don't read it.
    const bool drains = options.input && pipe_is_standard_input(options.input);
    return (cli_needs){.team = team,
                       .team_calls_mpi = true,
                       .helper_thread = drains || run_on_device(&options), // a driver has its own
                       .saves = run_saves(&options)};
}

static int evolve(const cli_job *job, int argc, char **argv, halolife_error *error)
{
    life_run run = {.job = job, .saved_generation = -1};
    bool ok = error_agree(job->comm, run_options_parse(argc, argv, &run.options, error), error) &&
              run_options_agree(job->comm, &run.options, error) &&
              (run.options.dry_run ? dry_run : carry_out)(&run, error);
    run_records_close(&run);
    run_files_release(&run);
    period_destroy(run.search);
    board_destroy(run.board);
    timeline_free(&run.timeline);
    plan_free(run.plan);
    free(run.pins);
    if (!ok) return error->status;
    return run.stop_signal ? EXIT_CHECKPOINTED : HALOLIFE_OK;
}

const cli_command command_run = {"run", &run_syntax, needs, evolve};
