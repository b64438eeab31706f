#include "cli/run/start.h"

#include "base/os/marker.h"
#include "base/os/wall.h"
#include "cli/run/checkpoint.h"
#include "cli/run/disk.h"
#include "cli/run/region.h"
#include "cli/signals.h"
#include "cli/team.h"
#include "files/pipe.h"
#include "io/output.h"
#include "life/plan/setup.h"
#include "life/plan/sparse.h"

#include <inttypes.h>
#include <math.h>

static bool check_metadata(life_run *run, halolife_error *error)
{
    int64_t from = run->metadata.generation, generations = run->options.request.generations;
    if (from > BOARD_MAX_GENERATION - generations)
        return error_invalid(error,
                             "the input is at generation %" PRId64 ", and %" PRId64
                             " more would pass the limit of %" PRId64,
                             from, generations, BOARD_MAX_GENERATION);
    run->last_generation = from + generations;
    if (!run_region_fit(run, error)) return false;
    const life_metadata shown = run_output_metadata(run);
    return !run->options.print_board || output_check_print(&shown, error);
}

static int64_t count_ranks(const life_run *run)
{
    return run->options.ranks ? run->options.ranks : run->job->ranks;
}

// Explains a need of memory that the board's size alone doesn't.
static const char *size_remark(const life_run *run, int64_t input_bytes)
{
    const int64_t band_bytes = run->metadata.rows * run->metadata.cols / 8 / count_ranks(run);
    if (input_bytes > band_bytes) return " (with the macrocell's nodes, which every rank holds)";
    if (run->metadata.unbounded && run->options.request.generations)
        return " (sized by --generations for the infinite plane; --rows and --cols bound it)";
    return NULL;
}

// For --stop-when-settled. A pattern's copy has only its live cells.
static double copy_bytes_of(const life_run *run, double pattern_tiles)
{
    if (!run->options.stop_when_settled) return 0;
    const double band =
        period_bytes(divide_up(run->metadata.rows, count_ranks(run)), run->metadata.cols);
    return pattern_tiles > 0 ? fmin(band, pattern_tiles * period_bytes(TILE_SIDE, TILE_SIDE))
                             : band;
}

// 0 for a soup, also when it is resumed from an RLE checkpoint, since its board is full.
static double count_tiles(const input_file *input, const checkpoint_file *checkpoint)
{
    const double tiles = input ? input_count_tiles(input) : 0;
    return tiles > 0 && checkpoint->format == CHECKPOINT_RLE
               ? fmax(tiles, pattern_count_tiles(&checkpoint->pattern))
               : tiles;
}

static board_request request_board(life_run *run, const input_file *input,
                                   const checkpoint_file *checkpoint)
{
    const run_options *options = &run->options;
    const int64_t input_bytes = input ? input_load_bytes(input) : 0;
    const double pattern_tiles = count_tiles(input, checkpoint);
    const int asked = run_on_device(options) ? 1 : (int)options->threads;
    int threads = team_size_elsewhere(asked);
    if (!options->ranks) {
        const int64_t rows = divide_up(run->metadata.rows, run->job->ranks);
        threads = team_size(run->job, run->placement, asked,
                            setup_useful_threads(rows, run->metadata.cols));
        placement_survey_team(run->job->node, threads, &run->placement);
    }
    return (board_request){
        .rows = run->metadata.rows,
        .cols = run->metadata.cols,
        .rule = run->metadata.rule,
        .torus = run->metadata.torus,
        .threads = threads,
        .oversubscribed = !options->ranks && placement_oversubscribed(run->placement, threads),
        .kernel = options->kernel,
        .device = (int)options->device,
        .halo_depth = options->halo_depth,
        .max_delay = options->max_delay,
        .generation = run->first_generation,
        .generations = run->last_generation - run->first_generation,
        .balance = options->balance,
        .every_cell = !options->skip,
        .pattern_tiles = pattern_tiles,
        .unbounded = run->metadata.unbounded,
        .owns_stderr = true,
        .other_bytes = input_bytes + (int64_t)copy_bytes_of(run, pattern_tiles),
        .size_remark = size_remark(run, input_bytes),
        .planned_ranks = (int)options->ranks,
        .planned_nodes = (int)options->nodes,
    };
}

static bool create_board(life_run *run, halolife_error *error)
{
    placement_pin_first(run->pins, true);
    board_destroy(run->board);
    run->board = board_create(run->job->comm, run->job->node, run->plan, error);
    placement_pin_first(run->pins, false);
    return run->board != NULL;
}

static bool fill_origin(life_run *run, input_file *input, halolife_error *error)
{
    const run_options *options = &run->options;
    if (!input) board_fill_soup(run->board, options->seed, options->density);
    marker_start(MARKER_IO);
    const bool ok = !input || input_load(input, run->board, error);
    marker_stop(MARKER_IO);
    if (ok && options->stats) run->origin_population = board_population(run->board);
    return ok && board_check(run->board, error);
}

static bool fill_from_checkpoint(life_run *run, const checkpoint_file *checkpoint,
                                 halolife_error *error)
{
    if (checkpoint->format == CHECKPOINT_RLE && !create_board(run, error)) return false;
    board_set_generation(run->board, run->first_generation);
    marker_start(MARKER_IO);
    const bool ok = run_checkpoint_load(run, checkpoint, error);
    marker_stop(MARKER_IO);
    return ok;
}

// A resumed run makes its origin too: only that tells whether the checkpoint is its own.
static bool start_board(life_run *run, input_file *input, const checkpoint_file *checkpoint,
                        halolife_error *error)
{
    if (!create_board(run, error) || !run_disk_check(run, error)) return false;
    const double began = wall_now();
    board_set_generation(run->board, run->origin.generation);
    const bool ok =
        fill_origin(run, input, error) &&
        (!run->options.checkpoint || run_checkpoint_note_origin(run, checkpoint, error)) &&
        (!run->resumed || fill_from_checkpoint(run, checkpoint, error));
    run->seconds.start = wall_now() - began;
    return ok;
}

static bool plan_board(life_run *run, const board_request *request, halolife_error *error)
{
    const cli_job *job = run->job;
    if (request->planned_ranks && job->ranks > 1)
        return error_invalid(
            error, "--ranks plans a job without starting it; leave out the launcher, or --ranks");
    if ((int64_t)request->planned_ranks * request->threads > RUN_MAX_PLANNED_THREADS)
        return error_invalid(error, "a plan has at most %d threads in all, not %d ranks x %d",
                             RUN_MAX_PLANNED_THREADS, request->planned_ranks, request->threads);
    if (!run->options.dry_run) run->pins = placement_pin_team(run->placement, request->threads);
    run->plan = board_make_plan(job->comm, job->node, request, error);
    return run->plan;
}

// The real run may have a larger disk, so a dry run only notes that its files don't fit here. But
// no disk will do for the snapshot of a board that is larger than the memory.
static bool check_dry_run(life_run *run, const input_file *input, halolife_error *error)
{
    run->misfit = run->plan->misfit;
    if (!run_disk_check(run, error)) {
        if (run->plan->sparse_only) return false;
        if (plan_fits(run->plan)) run->misfit = *error;
    }
    return !input || input_check(run->job->comm, input, error);
}

static bool plan_and_start(life_run *run, input_file *input, halolife_error *error)
{
    checkpoint_file checkpoint = {CHECKPOINT_SNAPSHOT};
    if (!check_metadata(run, error)) return false;
    if (run->options.checkpoint && !run_checkpoint_find(run, &checkpoint, error)) return false;
    run->first_generation =
        run->resumed ? checkpoint.metadata.generation : run->metadata.generation;
    run->origin.generation = run->metadata.generation;
    const board_request request = request_board(run, input, &checkpoint);
    board_request at_origin = request;
    at_origin.pattern_tiles = input ? input_count_tiles(input) : 0;
    at_origin.generations = 0;
    run->sparse = sparse_stays_so(&at_origin);
    return plan_board(run, &request, error) &&
           (run->options.dry_run ? check_dry_run(run, input, error)
                                 : start_board(run, input, &checkpoint, error));
}

bool run_start(life_run *run, halolife_error *error)
{
    const run_options *options = &run->options;
    run->placement = placement_survey(run->job->node);
    if (!options->input)
        return input_blank_metadata(&options->request, &run->metadata, error) &&
               plan_and_start(run, NULL, error);

    const bool may_hang = run_saves(options) && pipe_is_meant(options->input);
    if (may_hang) signals_let_through();
    marker_start(MARKER_IO);
    input_file *input =
        input_open(run->job->comm, options->input, &options->request, &run->metadata, error);
    marker_stop(MARKER_IO);
    if (may_hang) signals_arrange(true);
    if (input) run->warnings = input_describe_warnings(input);
    bool ok = input && plan_and_start(run, input, error);
    input_close(input);
    return ok;
}
