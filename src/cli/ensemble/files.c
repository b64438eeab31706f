#include "cli/ensemble/files.h"

#include "base/text/number.h"
#include "cli/print.h"
#include "cli/signals.h"
#include "cli/slurm.h"
#include "files/disk.h"
#include "files/identity.h"

#include <math.h>

enum { FILES = ENSEMBLE_TABLES + 1, CHECKPOINT = ENSEMBLE_TABLES };

// The path is NULL unless it is a file that is written.
static named_file file_of(const ensemble_options *options, int index)
{
    if (index == CHECKPOINT) return (named_file){"--checkpoint", options->checkpoint};
    return (named_file){ensemble_table_options[index],
                        ensemble_prints(options, index) ? NULL : options->tables[index]};
}

// The checkpoint, or else the file beside which the scratch file lies.
static const char *store_path(const ensemble_options *options)
{
    for (int i = CHECKPOINT; i < CHECKPOINT + FILES; i++)
        if (file_of(options, i % FILES).path) return file_of(options, i % FILES).path;
    return "ensemble";
}

// A job's log goes to the streams, and replacing its file would wipe that out.
static bool check_purposes(const ensemble_options *options, halolife_error *error)
{
    const named_file read[] = {{"standard output", "/dev/stdout"},
                               {"standard error", "/dev/stderr"},
                               {"--rules", options->rules_file}};
    bool ok = true;
    for (int i = 0; i < FILES; i++) {
        for (size_t j = 0; j < sizeof read / sizeof *read; j++)
            ok = ok && identity_check_distinct(read[j], file_of(options, i), error);
        for (int j = 0; j < i; j++)
            ok = ok && identity_check_distinct(file_of(options, j), file_of(options, i), error);
    }
    return ok;
}

bool ensemble_files_check(ensemble_run *run, halolife_error *error)
{
    const ensemble_options *options = &run->options;
    MPI_Comm comm = run->job->comm;
    if (!error_agree(comm, run->job->rank > 0 || check_purposes(options, error), error))
        return false;
    run->locks = (lock_set){slurm_lock_timeout(), print_own_message};
    for (int i = 0; i < FILES; i++) locks_add(&run->locks, LOCK_FILE, file_of(options, i).path);
    bool ok = options->dry_run || locks_take(comm, &run->locks, error);
    for (int i = 0; ok && i < FILES; i++) {
        const char *path = file_of(options, i).path;
        ok = !path || replace_check(comm, path, options->dry_run ? BY_LOOKING : BY_TRYING, error);
    }
    return ok && (!options->checkpoint || store_find(comm, &run->layout, options->checkpoint,
                                                     options->resume, &run->resumed, error));
}

static bool check_room(const ensemble_run *run, halolife_error *error)
{
    const ensemble_options *options = &run->options;
    const char *paths[FILES];
    double bytes[FILES];
    for (int i = 0; i < ENSEMBLE_TABLES; i++)
        paths[i] = file_of(options, i).path, bytes[i] = tables_bytes(&run->layout, i);
    paths[CHECKPOINT] = ensemble_stores(options) ? store_path(options) : NULL;
    bytes[CHECKPOINT] =
        fmax(0, run->layout.bytes - (run->resumed ? disk_file_bytes(options->checkpoint) : 0));
    for (int i = 0; i < FILES; i++) {
        if (!paths[i]) continue;
        const disk_space disk = disk_of_file(paths[i]);
        double need = 0;
        for (int j = 0; j < FILES; j++)
            if (paths[j] && disk_of_file(paths[j]).device == disk.device) need += bytes[j];
        if (need > fmin(disk.free_bytes, 0x1p62))
            return error_invalid(error,
                                 "the results would take %s on the disk of %s, which has %s free",
                                 number_of_bytes(need).text, paths[i],
                                 number_of_bytes(fmin(disk.free_bytes, 0x1p62)).text);
    }
    return true;
}

bool ensemble_files_check_room(const ensemble_run *run, halolife_error *error)
{
    return error_agree(run->job->comm, run->job->rank > 0 || check_room(run, error), error);
}

bool ensemble_files_open_store(ensemble_run *run, halolife_error *error)
{
    const ensemble_options *options = &run->options;
    if (options->checkpoint)
        return store_open_checkpoint(&run->store, options->checkpoint, run->resumed, error);
    return !ensemble_stores(options) || store_open_scratch(&run->store, store_path(options), error);
}

static int never(void)
{
    return 0;
}

// A table that failed would otherwise cost all the work.
static void keep_results(const ensemble_run *run, halolife_error *error)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s.checkpoint", store_path(&run->options));
    const halolife_error cause = *error;
    if (store_keep_scratch(&run->store, path))
        error_set(error, HALOLIFE_FAILED, "%s; the results are kept: add --checkpoint %s --resume",
                  cause.message, path);
}

// A signal stops this only if a checkpoint has the results. If one fails, the others are still
// written: any of them may be all that is left of the run.
bool ensemble_files_write_tables(ensemble_run *run, halolife_error *error)
{
    bool ok = true, lost = false; // a pipe's reader may simply have had enough
    for (ensemble_table table = ENSEMBLE_TABLES; table-- > 0;) {
        const bool prints = ensemble_prints(&run->options, table);
        const char *path = prints ? "standard output" : run->options.tables[table];
        if (path &&
            !tables_write(&run->store, table, path, prints ? stdout : NULL, run->team.threads,
                          run->options.checkpoint ? signals_pending : never,
                          ok ? error : &(halolife_error){HALOLIFE_OK}))
            ok = false, lost |= !prints;
    }
    if (lost && run->store.is_scratch) keep_results(run, error);
    if (!ok) error->status = HALOLIFE_FAILED;
    return ok;
}
