#include "cli/cosim/files.h"

#include "base/integer.h"
#include "cli/print.h"
#include "cli/slurm.h"
#include "files/identity.h"
#include "files/replace.h"
#include "files/series.h"
#include "sync/trace.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool check_purposes(const cosim_options *options, const cosim_system *system,
                           halolife_error *error)
{
    const named_file output = {"--output", options->output};
    const named_file others[] = {
        {system->scenario->single_fmu ? "an FMU" : "the scenario", options->request.path},
        {"standard output", "/dev/stdout"},
        {"standard error", "/dev/stderr"},
        {"--trace", options->trace}};
    bool ok =
        !lock_covers(LOCK_TRACE, options->trace, output.path) ||
        error_invalid(error, "--trace and --output both name %s; give each its own", output.path);
    for (size_t i = 0; ok && i < sizeof others / sizeof *others; i++)
        ok = identity_check_distinct(others[i], output, error);
    for (int i = 0; ok && i < system->fmu_count; i++)
        ok = identity_check_distinct(
            (named_file){system->fmus[i].platform ? "an FMU" : "an input", system->fmus[i].path},
            output, error);
    return ok;
}

static bool is_in_new_directory(const char *path, const char *directory)
{
    if (!directory || access(directory, F_OK) == 0) return false;
    size_t length = strlen(directory);
    while (length > 0 && directory[length - 1] == '/') length--;
    return strncmp(path, directory, length) == 0 && strrchr(path, '/') == path + length &&
           path[length + 1];
}

static lock_set list_locks(const cosim_options *options)
{
    lock_set locks = {slurm_lock_timeout(), print_own_message};
    locks_add(&locks, LOCK_FILE, options->output);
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

bool cosim_files_check(const cosim_options *options, const cosim_instances *local,
                       halolife_error *error)
{
    const char *trace = options->trace;
    const bool root = local->rank == 0;
    if (!error_agree(local->comm, !root || check_purposes(options, local->system, error), error) ||
        (trace && !clock_check_trace(local->shared.clock, trace, error)) ||
        !check_locks(options, local->comm, error))
        return false;
    return error_agree(local->comm,
                       !root || !options->output || is_in_new_directory(options->output, trace) ||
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

bool cosim_files_open(cosim_files *files, const cosim_options *options,
                      const cosim_instances *local, int results, halolife_error *error)
{
    const char *trace = options->trace, *output = options->output;
    files->locks = list_locks(options);
    if (!locks_take_with_directories(local->comm, &files->locks, error) ||
        (trace && !clock_trace(local->shared.clock, trace, error)))
        return false;
    bool ok = true;
    if (local->rank == 0 && options->request.has_output)
        ok = files->has_csv = output ? csv_open(&files->csv, output, local->system, error)
                                     : csv_open_stream(&files->csv, results, local->system, error);
    if (local->rank == 0 && trace) ok = ok && write_legend(options, local, error);
    return error_agree(local->comm, ok, error);
}

bool cosim_files_close(cosim_files *files, MPI_Comm comm, bool ok, halolife_error *error)
{
    halolife_error cause;
    const bool closed =
        error_agree(comm, !files->has_csv || csv_close(&files->csv, &cause), &cause);
    locks_release(&files->locks);
    if (ok && !closed) *error = cause;
    return ok && closed;
}
