// The files that `halolife cosim` writes: the CSV, the timeline, and the trace with its legend.
#pragma once

#include "cli/cosim/options.h"
#include "cli/timeline/timeline.h"
#include "cosim/csv_output.h"
#include "cosim/instances.h"
#include "files/lock.h"

// Starts zeroed.
typedef struct {
    lock_set locks;
    csv_file csv;
    bool has_csv;          // on rank 0
    job_timeline timeline; // free it once no asset can be running
    bool has_run;          // the assets were started, so there is a timeline to write
} cosim_files;

// All three are collective. The check changes no file. `results` is standard output's descriptor.
bool cosim_files_check(const cli_job *job, const cosim_options *options,
                       const cosim_instances *local, halolife_error *error);
bool cosim_files_open(cosim_files *files, const cli_job *job, const cosim_options *options,
                      const cosim_instances *local, int results, halolife_error *error);

// `ok` says whether the run succeeded. If it didn't, `error` keeps its cause.
bool cosim_files_close(cosim_files *files, const cosim_instances *local, bool ok,
                       halolife_error *error);
