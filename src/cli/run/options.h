// The command line of `halolife run`.
#pragma once

#include "cli/args.h"
#include "io/input.h"
#include "life/board.h"

#include <string.h>

enum { RUN_MAX_OUTPUTS = 64, RUN_MAX_PLANNED_THREADS = 10000000 };

// An option that wasn't given is 0 or NULL, unless a comment has its default.
typedef struct {
    input_request request; // size, rule, boundary and generations
    const char *input;
    uint64_t seed;  // 1
    double density; // 0.5

    int64_t threads, halo_depth, max_delay;
    int64_t device; // DEVICE_IN_TURN
    const char *kernel, *trace, *timeline;
    bool balance, skip; // true
    bool verify, stop_when_settled;

    const char *checkpoint;
    int64_t checkpoint_every, checkpoint_microseconds; // at most one of the two
    bool resume;

    const char *outputs[RUN_MAX_OUTPUTS]; // the files, without "-"
    int output_count;
    bool print_board, json;
    life_region region;
    const char *stats, *frames;
    int64_t stats_every, frames_every; // 1

    bool dry_run;
    int64_t ranks, nodes; // what a dry run plans for, in place of its own job; `nodes` is 1
} run_options;

static inline bool run_on_device(const run_options *options)
{
    return options->kernel && strcmp(options->kernel, DEVICE_KERNEL) == 0;
}

// Whether the run writes a checkpoint when a signal stops it.
static inline bool run_saves(const run_options *options)
{
    return options->checkpoint && !options->dry_run;
}

extern const args_syntax run_syntax;

// Calls no MPI. Refuses options that contradict each other, but looks at no file.
bool run_options_parse(int argc, char **argv, run_options *options, halolife_error *error);

// Collective. Refuses ranks that were given different runs. Only their threads, kernels and devices
// may differ.
bool run_options_agree(MPI_Comm comm, const run_options *options, halolife_error *error);
