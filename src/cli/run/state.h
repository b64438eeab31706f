// The state of one `halolife run`, which its stages share. Each stage is collective: it fails on
// all ranks or on none. No stage that checks changes a file, so a run that is refused has lost
// nothing.
#pragma once

#include "analysis/period/search.h"
#include "analysis/verify/verify.h"
#include "base/mpi/placement.h"
#include "base/os/directory.h"
#include "cli/run/options.h"
#include "cli/timeline/timeline.h"
#include "files/lock.h"
#include "io/stats.h"
#include "io/view.h"

typedef struct {
    bool stats, frames, trace;
} record_kinds;

typedef struct {
    record_kinds keeps;     // those that were asked for and haven't failed
    halolife_error failure; // the first
    stats_file stats;       // on rank 0
    int64_t *populations;
    life_region view; // of the latest frame, if the frames follow life
    // For the room on the disk: the latest population, the run's age when it is next counted, and
    // the most that the records have taken so far.
    int64_t population, next_count;
    double most_bytes;
} run_records;

typedef struct {
    const cli_job *job;
    run_options options;
    cpu_placement placement;
    cpu_mask *pins;
    const board_plan *plan;
    life_board *board;      // not in a dry run
    halolife_error misfit;  // in a dry run: the plan's, or else why its files don't fit on the disk
    life_metadata metadata; // at the origin
    life_region region;     // --region, within the board if that is bounded
    bool sparse;            // its input is a pattern that should leave most of the board empty
    board_epoch epoch;      // the latest
    verify_scope verification; // with --verify
    period_search *search;     // with --stop-when-settled
    bool failed;               // an epoch has failed, so the board must not be stored

    input_warnings warnings;
    run_origin origin; // what the command starts from, also when it is resumed
    bool resumed;
    int64_t first_generation; // of this process: the checkpoint's or else the origin's
    int64_t last_generation;
    int64_t safe_generation; // up to which a pattern on the plane can't leave the board

    int64_t saved_generation; // that the checkpoint holds, or -1
    double saved_at;          // wall_now
    int stop_signal;          // that ended the run before its last generation, or 0

    int64_t origin_population; // counted only for the stats
    run_records records;
    job_timeline timeline;
    lock_set locks;

    struct {
        double setup, start, verify, search, output;
    } seconds;
} life_run;

static inline int64_t run_generation(const life_run *run)
{
    return board_generation(run->board);
}

// The board's least period, or 0 while it isn't known to repeat.
static inline int64_t run_period(const life_run *run)
{
    return run->search ? period_found(run->search) : 0;
}

static inline bool run_is_finished(const life_run *run)
{
    return run_generation(run) == run->last_generation || run_period(run);
}

static inline bool run_is_at_edge(const life_run *run)
{
    return run_generation(run) == run->safe_generation && !run_is_finished(run);
}

static inline bool run_is_verified(const life_run *run)
{
    return run->options.verify && run->first_generation < run->last_generation;
}

static inline check_means run_check_means(const life_run *run)
{
    return run->options.dry_run ? BY_LOOKING : BY_TRYING;
}

// Of the whole board as it is now.
static inline life_metadata run_metadata(const life_run *run)
{
    life_metadata metadata = run->metadata;
    metadata.generation = run_generation(run);
    return metadata;
}

// For its outputs. A dry run may ask too, so the generation is the origin's unless there is a
// board.
static inline life_metadata run_output_metadata(const life_run *run)
{
    life_metadata metadata = run->board ? run_metadata(run) : run->metadata;
    metadata.region = run->region;
    return metadata;
}

static inline bool run_frames_follow_life(const life_run *run)
{
    return run->metadata.unbounded && !run->region.width;
}

// Until a film that follows life has a view, it counts as the one that takes the most memory.
static inline life_metadata run_frame_metadata(const life_run *run)
{
    life_metadata metadata = run_output_metadata(run);
    if (!run_frames_follow_life(run)) return metadata;
    const life_region costliest = {.width = VIEW_FRAME_SIDE, .height = VIEW_FRAME_SIDE};
    metadata.region = run->records.view.width ? run->records.view : costliest;
    metadata.picture_side = VIEW_FRAME_SIDE;
    return metadata;
}

// Stats, frames and checkpoints fall every so many generations, counted from the origin.
static inline int64_t run_since_due(const life_run *run, int64_t every)
{
    return (run_generation(run) - run->origin.generation) % every;
}

static inline int64_t run_until_due(const life_run *run, int64_t every)
{
    return every - run_since_due(run, every);
}
