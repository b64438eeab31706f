#include "cli/run/start.h"

#include "base/os/marker.h"
#include "base/os/wall.h"
#include "cli/run/checkpoint.h"
#include "cli/run/disk.h"
#include "cli/signals.h"
#include "cli/team.h"
#include "files/pipe.h"
#include "io/output.h"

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
    return !run->options.print_board || output_check_print(&run->metadata, error);
}

static int64_t count_ranks(const life_run *run)
{
    return run->options.ranks ? run->options.ranks : run->job->ranks;
}

// What a user who is refused the memory can't tell from the board's size.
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
        watch_bytes(divide_up(run->metadata.rows, count_ranks(run)), run->metadata.cols);
    return pattern_tiles > 0 ? fmin(band, pattern_tiles * watch_bytes(TILE_SIDE, TILE_SIDE)) : band;
}

// A small pattern. On the plane, only B1 or B2 let it spread fast enough to fill the board. A
// bounded board leaves it the time for that, unless its rule makes soups die down as Conway's does.
static bool stays_sparse(const life_metadata *metadata, double pattern_tiles)
{
    return board_is_mostly_empty(metadata->rows, metadata->cols, pattern_tiles) &&
           (metadata->unbounded ? !rule_is_explosive(metadata->rule)
                                : rule_is_conway(metadata->rule));
}

// On a bounded board whose bits fit in memory, a pattern that fills it must not be left with tiles
// alone. It spreads by at most one cell a generation.
static bool can_do_with_tiles(const life_run *run, double pattern_tiles)
{
    const life_metadata *metadata = &run->metadata;
    const double spread =
        1 + 2.0 * (double)(run->last_generation - run->first_generation) / TILE_SIDE;
    return stays_sparse(metadata, pattern_tiles * (metadata->unbounded ? 1 : spread * spread));
}

// A soup's checkpoint is as full as the soup.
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
                            board_useful_threads(rows, run->metadata.cols));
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
        .balance = options->balance,
        .every_cell = !options->skip,
        .pattern_tiles = pattern_tiles,
        .unbounded = run->metadata.unbounded,
        .stays_sparse = can_do_with_tiles(run, pattern_tiles),
        .owns_stderr = true,
        .other_bytes = input_bytes + (int64_t)copy_bytes_of(run, pattern_tiles),
        .size_remark = size_remark(run, input_bytes),
        .planned_ranks = (int)options->ranks,
        .planned_nodes = (int)options->nodes,
    };
}

static bool create_board(life_run *run, const board_request *request, halolife_error *error)
{
    placement_pin_first(run->pins, true);
    board_destroy(run->board);
    run->board = board_create(run->job->comm, run->job->node, request, error);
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

static bool fill_from_checkpoint(life_run *run, const board_request *request,
                                 const checkpoint_file *checkpoint, halolife_error *error)
{
    if (checkpoint->format == CHECKPOINT_RLE && !create_board(run, request, error)) return false;
    marker_start(MARKER_IO);
    const bool ok = run_checkpoint_load(run, checkpoint, error);
    marker_stop(MARKER_IO);
    return ok;
}

// A resumed run makes its origin too: only that tells whether the checkpoint is its own.
static bool start_board(life_run *run, const board_request *request, input_file *input,
                        const checkpoint_file *checkpoint, halolife_error *error)
{
    run->pins = placement_pin_team(run->placement, request->threads);
    if (!create_board(run, request, error) || !run_disk_check(run, error)) return false;
    const double began = wall_now();
    const bool ok =
        fill_origin(run, input, error) &&
        (!run->options.checkpoint || run_checkpoint_note_origin(run, checkpoint, error)) &&
        (!run->resumed || fill_from_checkpoint(run, request, checkpoint, error));
    run->seconds.start = wall_now() - began;
    return ok;
}

static bool foresee_board(life_run *run, const board_request *request, const input_file *input,
                          halolife_error *error)
{
    const cli_job *job = run->job;
    if (request->planned_ranks && job->ranks > 1)
        return error_invalid(
            error, "--ranks plans a job without starting it; leave out the launcher, or --ranks");
    if ((int64_t)request->planned_ranks * request->threads > RUN_MAX_PLANNED_THREADS)
        return error_invalid(error, "a plan has at most %d threads in all, not %d ranks x %d",
                             RUN_MAX_PLANNED_THREADS, request->planned_ranks, request->threads);
    board_forecast *forecast = &run->forecast;
    if (!board_foresee(job->comm, job->node, request, forecast, error)) return false;
    if (!run_disk_check(run, error)) {
        // A plan may be for another disk, as for other nodes. That won't mend a board of empty
        // space.
        if (forecast->facts.only_tiles) return false;
        if (forecast->fits) forecast->misfit = *error;
        forecast->fits = false;
    }
    return !input || input_check(job->comm, input, error);
}

static bool start_metadata(life_run *run, input_file *input, halolife_error *error)
{
    checkpoint_file checkpoint = {CHECKPOINT_SNAPSHOT};
    if (!check_metadata(run, error)) return false;
    if (run->options.checkpoint && !run_checkpoint_find(run, &checkpoint, error)) return false;
    run->first_generation =
        run->resumed ? checkpoint.metadata.generation : run->metadata.generation;
    run->origin.generation = run->metadata.generation;
    const board_request request = request_board(run, input, &checkpoint);
    run->sparse = input && stays_sparse(&run->metadata, input_count_tiles(input));
    return run->options.dry_run ? foresee_board(run, &request, input, error)
                                : start_board(run, &request, input, &checkpoint, error);
}

bool run_start(life_run *run, halolife_error *error)
{
    const run_options *options = &run->options;
    run->placement = placement_survey(run->job->node);
    if (!options->input)
        return input_blank_metadata(&options->request, &run->metadata, error) &&
               start_metadata(run, NULL, error);

    const bool may_hang = run_saves(options) && pipe_is_meant(options->input);
    if (may_hang) signals_let_through();
    marker_start(MARKER_IO);
    input_file *input =
        input_open(run->job->comm, options->input, &options->request, &run->metadata, error);
    marker_stop(MARKER_IO);
    if (may_hang) signals_arrange(true);
    if (input) run->warnings = input_describe_warnings(input);
    bool ok = input && start_metadata(run, input, error);
    input_close(input);
    return ok;
}
