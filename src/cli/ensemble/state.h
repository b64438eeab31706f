// One run of `halolife ensemble`, as its parts share it.
#pragma once

#include "base/mpi/placement.h"
#include "cli/ensemble/options.h"
#include "ensemble/workers.h"
#include "files/lock.h"

typedef struct {
    int64_t soups, settled;
    double lifetimes; // their sum
} soup_totals;

typedef struct {
    const cli_job *job;
    ensemble_options options;
    chunk_layout layout;
    cpu_placement placement;
    device_choice device;
    ensemble_team team;
    double rank_bytes;
    halolife_error misfit; // in a dry run: why it can't run here, unless the status is OK

    lock_set locks;
    record_store store; // with no descriptor if nothing is written
    bool resumed;
    int64_t first_missing; // chunk

    soup_totals earlier, totals; // of the whole job: in the checkpoint at the start, and so far
    double earlier_cells;
    int64_t requests; // that rank 0 has had
    int stop_signal;
    double setup_seconds, evolve_seconds, output_seconds;
} ensemble_run;

// Whether the chunks' records go into a file.
static inline bool ensemble_stores(const ensemble_options *options)
{
    bool any = options->checkpoint;
    for (ensemble_table i = 0; i < ENSEMBLE_TABLES; i++) any = any || options->tables[i];
    return any;
}
