// halolife cosim: checks a scenario, runs its FMUs, and leaves only whole files behind.
#include "cli/cosim/files.h"
#include "cli/cosim/guard.h"
#include "cli/cosim/summary.h"
#include "cli/print.h"
#include "cli/progress.h"
#include "cli/signals.h"
#include "cli/team.h"
#include "cosim/initialise.h"

typedef struct {
    const cli_job *job;
    cosim_options options;
    cosim_scenario scenario;
    cosim_system system;
    cosim_instances local;
    cosim_recorder recorder;
    cosim_files files;
    cosim_outcome outcome;
    cli_progress progress;
    process_guard guard;
} cosim_run;

static void print_log(const char *instance, const char *line)
{
    print_own_message("%s: %s", instance, line);
}

static int on_poll(void *context, int64_t reached)
{
    cosim_run *run = context;
    const cosim_system *system = &run->system;
    if (progress_is_due(&run->progress)) {
        char place[160];
        snprintf(place, sizeof place, "time %.6gs of %s",
                 duration_seconds(system_time(system, reached)),
                 duration_text(system_time(system, system->duration)).text);
        progress_show(&run->progress, (double)reached / (double)system->duration, 0, place);
    }
    return signals_pending();
}

// Sets up and checks all that doesn't need code of an FMU to run.
static bool prepare(cosim_run *run, halolife_error *error)
{
    const cosim_options *options = &run->options;
    const cli_job *job = run->job;
    instances_settings settings = options->instances;
    settings.listener = print_log;
    settings.placement = placement_survey(job->node);
    return instances_create(&run->local, job->comm, &run->system, settings, error) &&
           cosim_files_check(job, options, &run->local, error) &&
           (!options->request.has_output ||
            error_agree(job->comm, recorder_create(&run->recorder, &run->local, error), error));
}

static void warn_of_placement(const cosim_run *run)
{
    const scenario_asset *moved = run->system.moved;
    const int ranks = run->job->ranks;
    if (moved && ranks > 1)
        print_message(
            run->job,
            "%s asks for rank %lld, and the job has %d ranks, so such numbers wrap around",
            moved->name, (long long)moved->rank, ranks);
    team_warn_of_binding(run->job, run->local.settings.placement, run->local.count);
}

static bool start_fmus(cosim_run *run, halolife_error *error)
{
    const cosim_variable *unconverged = NULL;
    const bool ok =
        instances_unpack(&run->local, error) && initialise_all(&run->local, &unconverged, error);
    if (ok && unconverged)
        print_message(
            run->job,
            "warning: %s.%s is in or behind a loop that doesn't converge at the start, so the "
            "inputs there start from one pass through it",
            run->system.assets[unconverged->asset].name, unconverged->name);
    return ok;
}

static bool open_files(cosim_run *run, halolife_error *error)
{
    const int signal = signals_pending();
    const bool ok = guard_return(&run->guard, error) &&
                    (!signal || error_failed(error, "stopped by %s before the first step",
                                             signals_name(signal)));
    return error_agree(run->job->comm, ok, error) &&
           cosim_files_open(&run->files, run->job, &run->options, &run->local, run->guard.results,
                            error);
}

static bool step_fmus(cosim_run *run, halolife_error *error)
{
    const cosim_options *options = &run->options;
    if (run->files.has_csv) run->recorder.csv = &run->files.csv;
    run->recorder.lane = lanes_at(run->files.timeline.set, run->local.count);
    run->files.has_run = true;
    run->progress = progress_begin(run->job);
    const bool ok = master_run(&run->local, options->request.has_output ? &run->recorder : NULL,
                               on_poll, run, &run->outcome, error);
    progress_end(&run->progress);
    return ok &&
           (!run->outcome.signal ||
            error_failed(error, "stopped by %s at %s of %s%s%s", signals_name(run->outcome.signal),
                         duration_text(system_time(&run->system, run->outcome.end)).text,
                         duration_text(system_time(&run->system, run->system.duration)).text,
                         options->output ? "; the rows so far are in " : "",
                         options->output ? options->output : ""));
}

// Signals are deferred only while there are files to finish. Otherwise they end the process at
// once, and the keeper removes the unpacked FMUs.
static bool simulate(cosim_run *run, halolife_error *error)
{
    bool ok = start_fmus(run, error);
    signals_arrange(true);
    ok = ok && open_files(run, error) && step_fmus(run, error);
    guard_return(&run->guard, &(halolife_error){HALOLIFE_OK}); // if it fails, lock files stay
    ok = cosim_files_close(&run->files, &run->local, ok, error);
    if (ok && !signals_pending()) signals_let_through();
    return initialise_end(&run->local, ok ? error : &(halolife_error){HALOLIFE_OK}) && ok;
}

static bool summarise(const cosim_run *run, halolife_error *error)
{
    if (!cosim_options_stream(&run->options)) guard_open_results(&run->guard);
    cosim_summarise(run->job, &run->options, &run->local, &run->outcome);
    return error_agree(run->job->comm, guard_close_results(error), error);
}

static bool resolve(cosim_run *run, int argc, char **argv, halolife_error *error)
{
    const cli_job *job = run->job;
    return cosim_options_parse(job, argc, argv, &run->options, error) &&
           scenario_read(job->comm, &run->options.request, &run->scenario, error) &&
           system_resolve(job->comm, &run->scenario, job->rank == 0 ? print_own_message : NULL,
                          &run->system, error);
}

static int command(const cli_job *job, int argc, char **argv, halolife_error *error)
{
    static cosim_run run; // static, since a stalled FMU's thread may outlive this call
    run = (cosim_run){job};
    signals_let_through();
    bool ok = resolve(&run, argc, argv, error) && prepare(&run, error);
    if (ok) warn_of_placement(&run);
    run.guard = guard_begin(run.options.instances.in_process);
    ok = ok && simulate(&run, error) && summarise(&run, error);
    if (instances_destroy(&run.local)) {
        timeline_free(&run.files.timeline);
        system_free(&run.system);
        scenario_free(&run.scenario);
        cosim_options_free(&run.options);
    }
    guard_end(&run.guard);
    return ok ? HALOLIFE_OK : (int)error->status;
}

static cli_needs needs(int argc, char **argv)
{
    (void)argc, (void)argv;
    return (cli_needs){.team = true, .team_calls_mpi = true, .saves = true};
}

const cli_command command_cosim = {"cosim", &cosim_syntax, needs, command};
