// halolife cosim: checks a scenario, runs its FMUs, and leaves only whole files behind.
#include "cli/cosim/files.h"
#include "cli/cosim/summary.h"
#include "cli/print.h"
#include "cli/progress.h"
#include "cli/signals.h"
#include "cli/team.h"
#include "cosim/initialise.h"
#include "sync/plan.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const cli_job *job;
    cosim_options options;
    cosim_scenario scenario;
    cosim_system system;
    cosim_crew crew;
    cosim_recorder recorder;
    cosim_files files;
    cosim_outcome outcome;
    cli_progress progress;
} cosim_run;

static void print_log(const char *instance, const char *line)
{
    print_own_message("%s: %s", instance, line);
}

static int attend(void *context, int64_t reached)
{
    cosim_run *run = context;
    const int64_t duration = run->crew.settings.duration;
    if (progress_is_due(&run->progress)) {
        char place[160];
        snprintf(place, sizeof place, "time %.6gs of %s", (double)reached / 1e6,
                 plan_time(duration).text);
        progress_show(&run->progress, (double)reached / (double)duration, 0, place);
    }
    return signals_pending();
}

// Everything that can be checked without running code of an FMU.
static bool prepare(cosim_run *run, halolife_error *error)
{
    const cosim_options *options = &run->options;
    const cli_job *job = run->job;
    const crew_settings settings = {options->config,
                                    options->duration ? options->duration : run->scenario.duration,
                                    options->fmu_log, print_log};
    return crew_create(&run->crew, job->comm, &run->system, settings, error) &&
           cosim_files_check(options, &run->crew, error) &&
           (!options->output ||
            error_agree(job->comm, recorder_create(&run->recorder, &run->crew, error), error));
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
    team_warn_of_binding(run->job, placement_survey(run->job->node), run->crew.count);
}

// An FMU may change the working directory, which the user's paths start from.
static bool start_fmus(cosim_run *run, halolife_error *error)
{
    const int here = open(".", O_PATH | O_CLOEXEC);
    const cosim_variable *unsettled = NULL;
    const bool ok = crew_load(&run->crew, error) && initialise_all(&run->crew, &unsettled, error);
    const bool back =
        here < 0 || fchdir(here) == 0 ||
        error_failed(error, "can't return to the working directory: %s", strerror(errno));
    if (here >= 0) close(here);
    if (ok && unsettled)
        print_message(run->job,
                      "warning: %s.%s is in or behind a loop that doesn't settle at time 0, so the "
                      "inputs there start from one pass through it",
                      run->system.assets[unsettled->asset].name, unsettled->name);
    return ok && error_agree(run->job->comm, back, error);
}

static bool step_fmus(cosim_run *run, halolife_error *error)
{
    const cosim_options *options = &run->options;
    if (run->files.has_csv) run->recorder.csv = &run->files.csv;
    run->progress = progress_begin(run->job);
    const bool ok = conduct_run(&run->crew, options->output ? &run->recorder : NULL, attend, run,
                                &run->outcome, error);
    progress_end(&run->progress);
    return ok && (!run->outcome.signal ||
                  error_failed(error, "stopped by %s at %s of %s%s%s",
                               signals_name(run->outcome.signal), plan_time(run->outcome.end).text,
                               plan_time(run->crew.settings.duration).text,
                               options->output ? "; the rows so far are in " : "",
                               options->output ? options->output : ""));
}

// Signals are held only while there are files to finish. The unpacked FMUs go in any case.
static bool simulate(cosim_run *run, halolife_error *error)
{
    bool ok = start_fmus(run, error);
    signals_arrange(true);
    ok = ok && cosim_files_open(&run->files, &run->options, &run->crew, error) &&
         step_fmus(run, error);
    ok = cosim_files_close(&run->files, run->job->comm, ok, error);
    if (ok && !signals_pending()) signals_let_through();
    return crew_end_instances(&run->crew, ok ? error : &(halolife_error){HALOLIFE_OK}) && ok;
}

// What FMUs print must not get into the JSON.
static bool simulate_aside(cosim_run *run, halolife_error *error)
{
    const int results = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    if (results >= 0) dup2(STDERR_FILENO, STDOUT_FILENO);
    const bool ok = simulate(run, error);
    fflush(stdout);
    if (results >= 0) dup2(results, STDOUT_FILENO), close(results);
    return ok;
}

static bool resolve(cosim_run *run, int argc, char **argv, halolife_error *error)
{
    const cosim_options *options = &run->options;
    MPI_Comm comm = run->job->comm;
    return cosim_options_parse(run->job, argc, argv, &run->options, error) &&
           scenario_read(comm, options->scenario, &run->scenario, error) &&
           (options->duration || run->scenario.duration ||
            error_invalid(error, "%s has no \"duration\"; add one, or give --duration",
                          options->scenario)) &&
           system_resolve(comm, &run->scenario, &run->system, error);
}

static int command(const cli_job *job, int argc, char **argv, halolife_error *error)
{
    static cosim_run run; // an FMU that has stalled may outlast this call
    run = (cosim_run){job};
    signals_let_through();
    bool ok = resolve(&run, argc, argv, error) && prepare(&run, error);
    if (ok) warn_of_placement(&run);
    ok = ok && simulate_aside(&run, error);
    if (ok) cosim_summarise(job, &run.options, &run.crew, &run.outcome);
    if (crew_destroy(&run.crew)) {
        system_free(&run.system);
        scenario_free(&run.scenario);
    }
    return ok ? HALOLIFE_OK : (int)error->status;
}

static cli_needs needs(int argc, char **argv)
{
    (void)argc, (void)argv;
    return (cli_needs){.team = true, .team_calls_mpi = true, .saves = true};
}

const cli_command command_cosim = {"cosim", &cosim_syntax, needs, command};
