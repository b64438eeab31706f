// The state of one `halolife run`, and its stages. Each stage is collective: it fails on all ranks
// or on none. No stage that checks changes a file, so a run that is refused has lost nothing.
#pragma once

#include "base/placement.h"
#include "cli/run_options.h"

#include <stdio.h>

typedef enum { RUN_UNVERIFIED, RUN_VERIFY_WINDOWS, RUN_VERIFY_BOARD } run_verification;

typedef struct {
    const cli_job *job;
    run_options options;
    cpu_placement placement;
    life_board *board;
    life_scene scene; // with the generation that the board has reached
    board_leg leg;    // the latest
    run_verification verification;

    input_warnings warnings;
    snapshot_origin origin; // what the command starts from, also when it is resumed
    bool resumed;
    int64_t first_generation; // of this process: the checkpoint's or else the origin's
    int64_t last_generation;

    int64_t saved_generation; // that the checkpoint holds, or -1
    double saved_at;          // wall_now
    int stop_signal;          // that ended the run before its last generation, or 0

    FILE *stats; // on rank 0
    int64_t *census;
    int64_t origin_population, first_population; // counted only for the stats

    struct {
        double setup, start, legs, output;
    } seconds;
} life_run;

typedef bool run_writer(life_run *run, halolife_error *error);

// Stats, frames and checkpoints fall every so many generations, counted from the origin.
static inline int64_t run_since_due(const life_run *run, int64_t every)
{
    return (run->scene.generation - run->origin.generation) % every;
}

static inline int64_t run_until_due(const life_run *run, int64_t every)
{
    return every - run_since_due(run, every);
}

// run_files.c

// Refuses what can't be written, and a file that is named for two purposes.
bool run_files_check(const life_run *run, halolife_error *error);

// Makes the directories for frames and traces, or refuses them.
bool run_files_make_directories(const life_run *run, halolife_error *error);

// Calls a writer as the I/O region, and counts its time as output.
bool run_files_write(life_run *run, run_writer *writer, halolife_error *error);

bool run_files_write_frame(life_run *run, halolife_error *error);
bool run_files_write_outputs(life_run *run, halolife_error *error);

// run_start.c

// Makes the board and puts on it the soup, the input or the checkpoint.
bool run_start(life_run *run, halolife_error *error);

// run_legs.c

// Advances to the last generation, or until a signal comes. A leg that fails isn't counted.
bool run_legs(life_run *run, halolife_error *error);
double run_leg_seconds(const run_options *options); // how long a leg should take

// run_checkpoint.c

// Sets `resumed`, and if so the header. Refuses a checkpoint that this run must not replace.
bool run_checkpoint_find(life_run *run, snapshot_header *header, halolife_error *error);

// Replaces the origin's cells by the checkpoint's, if it descends from them.
bool run_checkpoint_load(life_run *run, const snapshot_header *header, halolife_error *error);

bool run_checkpoint_write(life_run *run, halolife_error *error);

// run_stats.c

// Leaves the file with the rows up to the present generation, and open for more.
bool run_stats_open(life_run *run, halolife_error *error);

// Has the leg take the census for its rows, and shortens it if they would be too many.
void run_stats_plan(life_run *run);

bool run_stats_append(life_run *run, halolife_error *error);
bool run_stats_sync(const life_run *run, halolife_error *error);
void run_stats_close(life_run *run);
void run_stats_print_row(FILE *stream, int64_t generation, int64_t population);

// run_stats_read.c

// On rank 0 alone. Copies the old file's rows up to the present generation, and tells the
// generation of the first, or -1. Refuses rows that are missing or from another run.
bool run_stats_read(const life_run *run, FILE *copy, int64_t *first, halolife_error *error);

// run_summary.c

void run_summary_print(const life_run *run);
