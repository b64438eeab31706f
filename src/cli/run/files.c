#include "cli/run/files.h"

#include "base/os/marker.h"
#include "base/os/wall.h"
#include "cli/print.h"
#include "cli/slurm.h"
#include "files/identity.h"
#include "files/replace.h"
#include "io/output.h"
#include "io/stats_text.h"

#include <string.h>

static const char *input_path(const run_options *options)
{
    return options->input && strcmp(options->input, "-") == 0 ? "/dev/stdin" : options->input;
}

// Where the stats may leave their latest rows, or NULL.
static const char *rescue_path(const run_options *options, char name[PATH_MAX])
{
    if (!options->checkpoint || !options->stats) return NULL;
    stats_rescue_name(options->checkpoint, name);
    return name;
}

static bool check_beside_records(const run_options *options, named_file file, halolife_error *error)
{
    const char *other = lock_covers(LOCK_FRAMES, options->frames, file.path) ? "--frames"
                        : lock_covers(LOCK_TRACE, options->trace, file.path) ? "--trace"
                                                                             : NULL;
    return !other || error_invalid(error, "%s and %s both name %s; give each its own", other,
                                   file.option, file.path);
}

static bool check_purposes(const run_options *options, halolife_error *error)
{
    char rescue[PATH_MAX];
    const named_file input = {"--input", input_path(options)};
    // The first two are where a job's log goes, which replacing the file would wipe out.
    const named_file written[] = {{"standard output", "/dev/stdout"},
                                  {"standard error", "/dev/stderr"},
                                  {"--checkpoint", options->checkpoint},
                                  {"the checkpoint's latest stats", rescue_path(options, rescue)},
                                  {"--stats", options->stats},
                                  {"--timeline", options->timeline},
                                  {"--frames", options->frames},
                                  {"--trace", options->trace}};
    const size_t count = sizeof written / sizeof *written;
    const size_t streams = 2, files = 6; // streams can be shared, and so can directories
    bool ok = true;
    for (size_t i = streams; i < count; i++) {
        ok = ok && identity_check_distinct(input, written[i], error);
        if (i < files) ok = ok && check_beside_records(options, written[i], error);
        for (size_t j = 0; j < i && j < files; j++)
            ok = ok && identity_check_distinct(written[j], written[i], error);
    }
    for (int i = 0; i < options->output_count; i++) {
        const named_file output = {"--output", options->outputs[i]};
        for (size_t j = 0; j < count; j++)
            ok = ok && identity_check_distinct(written[j], output, error);
        // A file may be advanced in place, but not while a resume could still need it.
        if (options->checkpoint) ok = ok && identity_check_distinct(input, output, error);
        if (ok && options->region.width && input.path && !output_is_snapshot(output.path) &&
            identity_is_same(input.path, output.path))
            return error_invalid(error,
                                 "--output would replace the input %s with only its --region; give "
                                 "the output a name of its own",
                                 output.path);
    }
    return ok;
}

static bool lock_files(life_run *run, halolife_error *error)
{
    const run_options *options = &run->options;
    lock_set *locks = &run->locks;
    char rescue[PATH_MAX];
    *locks = (lock_set){slurm_lock_timeout(), print_own_message};
    locks_add(locks, LOCK_FILE, options->checkpoint);
    locks_add(locks, LOCK_FILE, options->stats);
    locks_add(locks, LOCK_FILE, options->timeline);
    locks_add(locks, LOCK_FILE, rescue_path(options, rescue));
    for (int i = 0; i < options->output_count; i++)
        locks_add(locks, LOCK_FILE, options->outputs[i]);
    locks_add(locks, LOCK_FRAMES, options->frames);
    locks_add(locks, LOCK_TRACE, options->trace);
    if (options->checkpoint) locks_add(locks, LOCK_INPUT, input_path(options));
    return locks_take(run->job->comm, locks, error);
}

bool run_files_check(life_run *run, halolife_error *error)
{
    const run_options *options = &run->options;
    MPI_Comm comm = run->job->comm;
    const check_means means = run_check_means(run);
    bool ok = run->job->rank != 0 ||
              (check_purposes(options, error) &&
               (!options->stats || replace_check(MPI_COMM_SELF, options->stats, means, error)));
    if (!error_agree(comm, ok, error) || (!options->dry_run && !lock_files(run, error)))
        return false;
    for (int i = 0; i < options->output_count; i++)
        if (!output_check(comm, options->outputs[i], means, error)) return false;
    return timeline_check(run->job, options->timeline, options->trace, means, error) &&
           (!options->checkpoint || replace_check(comm, options->checkpoint, means, error));
}

void run_files_release(life_run *run)
{
    locks_release(&run->locks);
}

bool run_files_write(life_run *run, run_writer *writer, halolife_error *error)
{
    double began = wall_now();
    lanes_add_until_now(run->timeline.set, LANE_OTHER);
    marker_start(MARKER_IO);
    bool ok = writer(run, error);
    marker_stop(MARKER_IO);
    lanes_add_until_now(run->timeline.set, LANE_WRITING);
    run->seconds.output += wall_now() - began;
    return ok;
}

// If one output fails, the others are still written: any of them may be all that is left of the
// run.
bool run_files_write_outputs(life_run *run, halolife_error *error)
{
    const run_options *options = &run->options;
    const life_metadata metadata = run_output_metadata(run);
    bool ok = true;
    for (int i = 0; i < options->output_count; i++)
        if (!output_write(options->outputs[i], run->board, &metadata,
                          ok ? error : &(halolife_error){HALOLIFE_OK}))
            ok = false;
    return ok && (!options->print_board || output_print(stdout, run->board, &metadata, error));
}
