// The state of one `halolife run`, and its stages. Each stage is collective: it fails on all ranks
// or on none. No stage that checks changes a file, so a run that is refused has lost nothing.
#pragma once

#include "base/placement.h"
#include "cli/run_options.h"
#include "io/claim.h"
#include "io/stats.h"

typedef enum { RUN_UNVERIFIED, RUN_VERIFY_WINDOWS, RUN_VERIFY_BOARD } run_verification;

typedef struct {
    bool stats, frames, trace;
} record_kinds;

typedef struct {
    record_kinds keeps;     // those that were asked for and haven't failed
    halolife_error failure; // the first
    stats_file stats;       // on rank 0
    int64_t *census;
} run_records;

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

    int64_t origin_population; // counted only for the stats
    run_records records;
    struct {
        file_claim checkpoint, stats, trace;
    } claims;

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

// Refuses what can't be written, a file that is named for two purposes, and one that another run
// has claimed. Claims the others until run_files_release.
bool run_files_check(life_run *run, halolife_error *error);
void run_files_release(life_run *run);

// Calls a writer as the I/O region, and counts its time as output.
bool run_files_write(life_run *run, run_writer *writer, halolife_error *error);

bool run_files_write_outputs(life_run *run, halolife_error *error);

// run_start.c

// Makes the board and puts on it the soup, the input or the checkpoint.
bool run_start(life_run *run, halolife_error *error);

// run_legs.c

// Advances to the last generation, or until a signal comes or a record stops the run. A leg that
// fails isn't counted.
bool run_legs(life_run *run, halolife_error *error);
double run_leg_seconds(const run_options *options); // how long a leg should take

// run_checkpoint.c

// Sets `resumed`, and if so the header. Refuses a checkpoint that this run must not replace.
bool run_checkpoint_find(life_run *run, snapshot_header *header, halolife_error *error);

// Replaces the origin's cells by the checkpoint's, if it descends from them.
bool run_checkpoint_load(life_run *run, const snapshot_header *header, halolife_error *error);

bool run_checkpoint_write(life_run *run, halolife_error *error);

// run_records.c

// The last stage that can refuse the run, and the first that changes a file.
bool run_records_open(life_run *run, halolife_error *error);
void run_records_close(life_run *run);

// Has the leg take the census for its stats, and shortens it if they would be too many.
void run_records_plan(life_run *run);

void run_records_add_leg(life_run *run);
void run_records_add_frame(life_run *run); // if one is due
void run_records_sync(life_run *run);

// Whether a record has failed in a run that has a checkpoint to go on from, or no output to reach.
bool run_records_stop_it(const life_run *run);

// At the end. Fails if a record did, and leaves the stats fit for --resume.
bool run_records_check(const life_run *run, halolife_error *error);

// run_summary.c

void run_summary_print(const life_run *run);
