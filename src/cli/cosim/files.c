#include "cli/cosim/files.h"

#include "base/integer.h"
#include "cli/print.h"
#include "cli/slurm.h"
#include "files/purpose.h"
#include "files/replace.h"
#include "files/series.h"
#include "sync/trace.h"

#include <stdlib.h>

static bool check_purpose(const cosim_options *options, const cosim_system *system,
                          named_file output, halolife_error *error)
{
    const named_file scenario = {system->scenario->single_fmu ? "an FMU" : "the scenario",
                                 options->request.path};
    bool ok = identity_check_distinct(scenario, output, error) &&
              purpose_check_output(output, options->trace, error);
    for (int i = 0; ok && i < system->fmu_count; i++)
        ok = identity_check_distinct(
            (named_file){system->fmus[i].platform ? "an FMU" : "an input", system->fmus[i].path},
            output, error);
    return ok;
}

static bool check_purposes(const cosim_options *options, const cosim_system *system,
                           halolife_error *error)
{
    const named_file output = {"--output", options->output};
    const named_file timeline = {"--timeline", options->timeline};
    return check_purpose(options, system, output, error) &&
           check_purpose(options, system, timeline, error) &&
           identity_check_distinct(output, timeline, error);
}

static lock_set list_locks(const cosim_options *options)
{
    lock_set locks = {slurm_lock_timeout(), print_own_message};
    locks_add(&locks, LOCK_FILE, options->output);
    locks_add(&locks, LOCK_FILE, options->timeline);
    locks_add(&locks, LOCK_TRACE, options->trace);
    return locks;
}

// The locks are released while the FMUs start, as Ctrl-C then ends the process with no clean-up.
static bool check_locks(const cosim_options *options, MPI_Comm comm, halolife_error *error)
{
    lock_set locks = list_locks(options);
    const bool ok = locks_take(comm, &locks, error);
    locks_release(&locks);
    return ok;
}

bool cosim_files_check(const cli_job *job, const cosim_options *options,
                       const cosim_instances *local, halolife_error *error)
{
    const char *trace = options->trace;
    const bool root = local->rank == 0;
    if (!error_agree(local->comm, !root || check_purposes(options, local->system, error), error) ||
        (trace && !clock_check_trace(local->shared.clock, trace, error)) ||
        !check_locks(options, local->comm, error) ||
        !timeline_check(job, options->timeline, trace, BY_TRYING, error))
        return false;
    return error_agree(local->comm,
                       !root || !options->output || directory_will_hold(trace, options->output) ||
                           replace_check(MPI_COMM_SELF, options->output, BY_TRYING, error),
                       error);
}

static json_t *whole_path(const char *path)
{
    char whole[PATH_MAX];
    return print_name_as_json(path ? realpath(path, whole) : NULL);
}

// The traces are numbered rank by rank.
static bool write_legend(const cosim_options *options, const cosim_instances *local,
                         halolife_error *error)
{
    json_t *names = json_array();
    for (int rank = 0; rank < local->ranks; rank++)
        for (int i = 0; i < local->system->asset_count; i++)
            if (local->system->assets[i].rank == rank)
                json_array_append_new(names, json_string(local->system->assets[i].name));
    json_t *legend =
        json_pack("{so sI so so}", "assets", names, "max_delay_us",
                  (json_int_t)divide_up(local->max_delay, system_ticks_per_us(local->system)),
                  "directory", whole_path(options->trace), "output", whole_path(options->output));
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" SERIES_TRACE_LEGEND, options->trace);
    const bool ok =
        json_dump_file(legend, path, JSON_INDENT(2)) == 0 || error_cant_write(error, path);
    json_decref(legend);
    return ok;
}

// The assets' lanes come first. The main thread of rank 0 has one more, if it writes rows.
static bool begin_timeline(job_timeline *timeline, const cli_job *job, const cosim_options *options,
                           const cosim_instances *local, halolife_error *error)
{
    const bool writes = job->rank == 0 && options->request.has_output;
    if (!timeline_begin(timeline, job, options->timeline, local->count + writes, error))
        return false;
    for (int i = 0; i < timeline->set.count; i++)
        lane_name(&timeline->set.lanes[i], "%s",
                  i < local->count ? local->instances[i].asset->name : "CSV writer");
    clock_set_lanes(local->shared.clock, timeline->set);
    return true;
}

bool cosim_files_open(cosim_files *files, const cli_job *job, const cosim_options *options,
                      const cosim_instances *local, int results, halolife_error *error)
{
    const char *trace = options->trace, *output = options->output;
    files->locks = list_locks(options);
    if (!begin_timeline(&files->timeline, job, options, local, error) ||
        !locks_take_with_directories(local->comm, &files->locks, error) ||
        (trace && !clock_trace(local->shared.clock, trace, error)))
        return false;
    bool ok = true;
    if (local->rank == 0 && options->request.has_output)
        ok = files->has_csv = output ? csv_open(&files->csv, output, local->system, error)
                                     : csv_open_stream(&files->csv, results, local->system, error);
    if (local->rank == 0 && trace) ok = ok && write_legend(options, local, error);
    return error_agree(local->comm, ok, error);
}

bool cosim_files_close(cosim_files *files, const cosim_instances *local, bool ok,
                       halolife_error *error)
{
    halolife_error cause, later;
    bool closed =
        error_agree(local->comm, !files->has_csv || csv_close(&files->csv, &cause), &cause);
    if (files->has_run && !sync_has_stalled(local->sync))
        closed = timeline_write(&files->timeline, "cosim", closed ? &cause : &later) && closed;
    locks_release(&files->locks);
    if (ok && !closed) *error = cause;
    return ok && closed;
}
