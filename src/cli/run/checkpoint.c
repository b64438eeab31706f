#include "cli/run/checkpoint.h"

#include "base/mpi/ranks.h"
#include "base/os/wall.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

static const char remedy[] = "remove it or name another to start afresh";

static bool look(const run_options *options, bool *found, halolife_error *error)
{
    const char *path = options->checkpoint;
    struct stat status;
    if (stat(path, &status) != 0)
        return errno == ENOENT || error_invalid(error, "can't read %s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return error_invalid(error, "the checkpoint %s is not a regular file", path);
    *found = options->resume;
    // A forgotten --resume must not cost the work so far. An empty file, as from mktemp, has none.
    return options->resume || status.st_size == 0 ||
           error_invalid(error, "the checkpoint %s exists; add --resume to go on from it, or %s",
                         path, remedy);
}

// Puts the error that is already there into its context.
static bool refuse(const life_run *run, halolife_error *error)
{
    halolife_error cause = *error;
    return error_invalid(error, "can't resume from %s: %s; %s", run->options.checkpoint,
                         cause.message, remedy);
}

static bool check_size(const life_run *run, const checkpoint_file *file, halolife_error *error)
{
    const life_metadata *saved = &file->metadata, *ours = &run->metadata;
    if (file->format == CHECKPOINT_RLE && (saved->unbounded || ours->unbounded))
        return saved->unbounded == ours->unbounded ||
               error_invalid(error, "it is from a different run, on %s",
                             saved->unbounded ? "the infinite plane" : "a bounded board");
    return (saved->rows == ours->rows && saved->cols == ours->cols) ||
           error_invalid(error,
                         "it is from a different run, of size %" PRId64 " x %" PRId64
                         " and not %" PRId64 " x %" PRId64 "%s",
                         saved->rows, saved->cols, ours->rows, ours->cols,
                         ours->unbounded
                             ? " (--generations sets the size of a .pbm; to go further, "
                               "give it as the --input of a new run, with an .rle "
                               "checkpoint)"
                             : "");
}

static bool check_metadata(const life_run *run, const life_metadata *saved, halolife_error *error)
{
    const life_metadata *ours = &run->metadata;
    char saved_rule[RULE_NAME_SIZE], our_rule[RULE_NAME_SIZE];
    rule_name(saved->rule, saved_rule);
    rule_name(ours->rule, our_rule);
    if (!rule_equal(saved->rule, ours->rule))
        return error_invalid(error, "it is from a different run, with the rule %s and not %s",
                             saved_rule, our_rule);
    if (saved->torus != ours->torus)
        return error_invalid(error, "it is from a different run, with the boundary %s",
                             saved->torus ? "torus and not dead" : "dead and not torus");
    if (saved->generation > run->last_generation || saved->generation < ours->generation)
        return error_invalid(error,
                             "it is at generation %" PRId64 ", and this run goes from %" PRId64
                             " to %" PRId64,
                             saved->generation, ours->generation, run->last_generation);
    return true;
}

bool run_checkpoint_find(life_run *run, checkpoint_file *file, halolife_error *error)
{
    const cli_job *job = run->job;
    bool ok = job->rank != 0 || look(&run->options, &run->resumed, error);
    if (!error_agree(job->comm, ok, error)) return false;
    ranks_broadcast(job->comm, &run->resumed, sizeof run->resumed, 0);
    if (!run->resumed) return true;
    return (checkpoint_open(job->comm, run->options.checkpoint, file, error) &&
            check_size(run, file, error) && check_metadata(run, &file->metadata, error)) ||
           refuse(run, error);
}

bool run_checkpoint_note_origin(life_run *run, const checkpoint_file *file, halolife_error *error)
{
    const checkpoint_format format = checkpoint_format_for(run->options.checkpoint);
    if (!checkpoint_digest_origin(format, run->board, &run->metadata, &run->origin.digest, error))
        return false;
    if (!run->resumed) return true;
    uint64_t digest = run->origin.digest;
    if (file->format != format &&
        !checkpoint_digest_origin(file->format, run->board, &run->metadata, &digest, error))
        return false;
    const run_origin saved = file->metadata.origin;
    return (saved.digest == digest && saved.generation == run->origin.generation) ||
           error_invalid(error,
                         "it is from a different run, with another seed, density or input") ||
           refuse(run, error);
}

bool run_checkpoint_load(life_run *run, const checkpoint_file *file, halolife_error *error)
{
    if (!checkpoint_load(run->options.checkpoint, file, &run->metadata, run->board, error))
        return board_check(run->board, error) && refuse(run, error); // the file may be sound
    run->saved_generation = file->metadata.generation;
    return true;
}

bool run_checkpoint_write(life_run *run, halolife_error *error)
{
    life_metadata metadata = run_metadata(run);
    metadata.has_origin = true;
    metadata.origin = run->origin;
    if (!checkpoint_write(run->options.checkpoint, run->board, &metadata, error)) return false;
    run->saved_generation = metadata.generation;
    run->saved_at = wall_now();
    return true;
}
