// The command line of `halolife ensemble`.
#pragma once

#include "cli/args.h"
#include "ensemble/job/tables.h"

typedef struct {
    ensemble_spec spec; // for spec_free
    bool reads_lists;
    const char *boundary, *kernel, *rules_file;
    int64_t threads, stats_every;
    const char *tables[ENSEMBLE_TABLES]; // their paths, "-", or NULL
    const char *checkpoint;
    bool resume, dry_run, json;
} ensemble_options;

extern const args_syntax ensemble_syntax;
extern const char *const ensemble_table_options[ENSEMBLE_TABLES];

// Without `reads_lists`, it opens no file and leaves the spec empty. Calls no MPI.
bool ensemble_options_parse(int argc, char **argv, bool reads_lists, ensemble_options *options,
                            halolife_error *error);

// Collective. Threads and kernels may differ between ranks.
bool ensemble_options_agree(MPI_Comm comm, const ensemble_options *options, halolife_error *error);

bool ensemble_on_device(const ensemble_options *options);
bool ensemble_prints(const ensemble_options *options, ensemble_table table);
bool ensemble_prints_any(const ensemble_options *options);
