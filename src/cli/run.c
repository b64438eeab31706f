// `halolife run`: check everything, start or resume, advance, write the results, and report.
#include "cli/run.h"

#include "base/wall.h"
#include "cli/launch.h"
#include "cli/print.h"
#include "cli/run_signals.h"

#include <inttypes.h>

// Comes after every check, so that a refusal is the only line.
static void announce(const life_run *run)
{
    const board_config *config = &board_describe(run->board)->config;
    for (int i = 0; i < run->warnings.count; i++)
        print_message(run->job, "warning: %s", run->warnings.lines[i]);
    launch_warn_of_binding(run->job, run->placement, config->threads);
    if (config->halo_depth < run->options.halo_depth)
        print_message(run->job,
                      "--halo-depth %" PRId64 " is cut down to %" PRId64
                      ", because a halo can't be deeper than the thinnest strip",
                      run->options.halo_depth, config->halo_depth);
    if (run->resumed)
        print_message(run->job, "resuming from %s at generation %" PRId64 " of %" PRId64,
                      run->options.checkpoint, run->first_generation, run->last_generation);
}

static bool carry_out(life_run *run, halolife_error *error)
{
    const run_options *options = &run->options;
    if (!run_files_check(run, error) || !run_start(run, error) ||
        !run_files_make_directories(run, error))
        return false;
    // Opening the stats is both the last check and the first change to a file.
    if (options->stats && !run_files_write(run, run_stats_open, error)) return false;
    if (options->trace && !board_trace(run->board, options->trace, error)) return false;
    run->seconds.setup = wall_now() - run->job->started - run->seconds.output;
    announce(run);

    if (!run_legs(run, error)) {
        // If only the last checkpoint, frame or stats failed, the outputs can still save the
        // result.
        if (run->scene.generation == run->last_generation)
            run_files_write_outputs(run, &(halolife_error){HALOLIFE_OK});
        return false;
    }
    if (run->stop_signal)
        print_message(run->job,
                      "stopped by %s at generation %" PRId64 " of %" PRId64
                      "; --resume goes on from the checkpoint %s",
                      run_signals_name(run->stop_signal), run->scene.generation,
                      run->last_generation, options->checkpoint);
    else if (!run_files_write(run, run_files_write_outputs, error))
        return false;
    run_summary_print(run);
    return true;
}

int command_run(const cli_job *job, int argc, char **argv, halolife_error *error)
{
    life_run run = {.job = job, .saved_generation = -1};
    bool ok = run_options_parse(job, argc, argv, &run.options, error) && carry_out(&run, error);
    run_stats_close(&run);
    board_destroy(run.board);
    if (!ok) return error->status;
    return run.stop_signal ? EXIT_CHECKPOINTED : HALOLIFE_OK;
}
