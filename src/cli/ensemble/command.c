// `halolife ensemble`: check everything, compute what the checkpoint lacks, and write the tables.
#include "cli/ensemble/state.h"

#include "base/mpi/memory.h"
#include "base/os/marker.h"
#include "base/os/wall.h"
#include "cli/ensemble/compute.h"
#include "cli/ensemble/files.h"
#include "cli/ensemble/summary.h"
#include "cli/print.h"
#include "cli/signals.h"
#include "cli/team.h"
#include "life/device_choose.h"

#include <inttypes.h>
#include <stdlib.h>

// Collective. A rank that drives a device has one thread.
static bool plan_team(ensemble_run *run, halolife_error *error)
{
    const cli_job *job = run->job;
    const ensemble_options *options = &run->options;
    const bool on_device = ensemble_on_device(options);
    ensemble_team *team = &run->team;
    run->placement = placement_survey(job->node);
    *team = (ensemble_team){&run->layout, .device = on_device ? &run->device : NULL};
    team->threads = team_size(job, run->placement, on_device ? 1 : (int)options->threads,
                              divide_up(run->layout.chunks, job->ranks));
    placement_survey_team(job->node, team->threads, &run->placement);
    team->workers = team->threads;
    ranks_reduce(job->comm, &team->workers, 1, MPI_INT64_T, MPI_SUM);

    const bool has_device = device_choose(
        job->node, job->rank, on_device ? DEVICE_IN_TURN : DEVICE_NONE, &run->device, error);
    const bool ok = on_device ? has_device
                              : (team->kernel = method_find_kernel(options->kernel, error)) != NULL;
    return error_agree(job->comm, ok && workers_bytes(team, &run->rank_bytes, error), error);
}

// Collective.
static bool check_fit(const ensemble_run *run, halolife_error *error)
{
    const memory_purpose purpose = {"the soups",
                                    "fewer threads or ranks on a node, or smaller sizes"};
    const bool fits =
        memory_check(run->job->node, run->rank_bytes, run->team.threads, purpose, error);
    return error_agree(run->job->comm, fits, error) && ensemble_files_check_room(run, error);
}

static bool compute_and_write(ensemble_run *run, halolife_error *error)
{
    const int64_t soups = spec_soups(&run->options.spec);
    if (run->resumed) {
        ensemble_survey_store(run);
        print_message(run->job, "resuming from %s, which has %" PRId64 " of %" PRId64 " soups",
                      run->options.checkpoint, run->earlier.soups, soups);
    }
    cpu_mask *pins = placement_pin_team(run->placement, run->team.threads);
    placement_pin_first(pins, true);
    const double began = wall_now();
    run->setup_seconds = began - run->job->started;
    bool ok = ensemble_compute(run, error);
    run->evolve_seconds = wall_now() - began;
    free(pins);
    if (!ok) return false;

    marker_start(MARKER_IO);
    ok = run->totals.soups == soups ? ensemble_files_write_tables(run, error)
                                    : error_failed(error, "the checkpoint changed during the run");
    marker_stop(MARKER_IO);
    run->output_seconds = wall_now() - began - run->evolve_seconds;
    if (ok || (run->totals.soups == soups && !run->options.checkpoint)) return ok;
    run->stop_signal = signals_pending();
    ranks_reduce(run->job->comm, &run->stop_signal, 1, MPI_INT, MPI_MAX);
    return run->stop_signal;
}

static bool carry_out(ensemble_run *run, halolife_error *error)
{
    if (!check_fit(run, error) || !ensemble_files_open_store(run, error)) return false;
    team_warn_of_binding(run->job, run->placement, run->team.threads);
    if (!compute_and_write(run, error)) return false;
    if (!run->stop_signal) return true;
    const char *checkpoint = run->options.checkpoint;
    error_set(error, HALOLIFE_FAILED, "stopped by %s after %" PRId64 " of %" PRId64 " soups; %s%s",
              signals_name(run->stop_signal), run->totals.soups, spec_soups(&run->options.spec),
              checkpoint ? "--resume goes on from the checkpoint "
                         : "only a run with --checkpoint keeps them",
              checkpoint ? checkpoint : "");
    if (checkpoint) print_message(run->job, "%s", error->message);
    return checkpoint;
}

// The real run may have more memory and a larger disk, so a dry run only notes a lack of them.
static bool plan_and_run(ensemble_run *run, halolife_error *error)
{
    const ensemble_options *options = &run->options;
    if (!error_agree(run->job->comm,
                     layout_init(&run->layout, &options->spec, options->tables[TABLE_SOUPS], error),
                     error) ||
        !plan_team(run, error) || !ensemble_files_check(run, error))
        return false;
    if (!options->dry_run) return carry_out(run, error);
    if (!check_fit(run, error)) run->misfit = *error;
    return true;
}

// It always takes the signals, as it has a scratch file to remove.
static cli_needs needs(int argc, char **argv)
{
    ensemble_options options;
    ensemble_options_parse(argc, argv, false, &options, &(halolife_error){HALOLIFE_OK});
    const bool on_device = ensemble_on_device(&options);
    return (cli_needs){.team = !on_device && team_may_be_several((int)options.threads),
                       .helper_thread = on_device, // a driver has its own
                       .saves = !options.dry_run};
}

static int run_ensemble(const cli_job *job, int argc, char **argv, halolife_error *error)
{
    ensemble_run run = {job};
    run.store = (record_store){&run.layout, job->comm, .fd = -1};
    const bool ok =
        error_agree(job->comm, ensemble_options_parse(argc, argv, true, &run.options, error),
                    error) &&
        ensemble_options_agree(job->comm, &run.options, error) && plan_and_run(&run, error);
    store_close(&run.store);
    if (ok) ensemble_summary_print(&run);
    locks_release(&run.locks);
    layout_release(&run.layout);
    spec_free(&run.options.spec);
    if (!ok) return error->status;
    return run.stop_signal ? EXIT_CHECKPOINTED : HALOLIFE_OK;
}

const cli_command command_ensemble = {"ensemble", &ensemble_syntax, needs, run_ensemble};
