#include "life/plan_tiles.h"

#include "base/os/pages.h"

#include <math.h>

// A tile with its share of its line, in one that has few.
static const double tile_bytes = 400;
// The digest takes a step for every 8192 cells, dead or not. These take a thread some minutes.
static const double most_cells_per_strip = 1e15;

double plan_tiles_bytes(const life_board *board, const board_request *request, double bytes)
{
    const double rows = (double)range_count(partition_band(&board->partition, board->facts.rank));
    const double all_tiles = ceil(rows / TILE_SIDE) * ceil((double)request->cols / TILE_SIDE);
    switch (board->spec.tiles) {
    case TILES_ONLY: return tile_bytes * fmin(request->pattern_tiles, all_tiles);
    // A strip that becomes dense fills at half as many fronts as in a move.
    case TILES_AT_WILL: return fmin(bytes, pages_filling_bytes(bytes, board->spec.strips) / 2);
    default: return 0;
    }
}

double plan_tiles_addresses(const backend_spec *spec, double bytes)
{
    // A plain row for each worker, and those that files and comparisons are read through.
    if (spec->tiles == TILES_ONLY)
        return (spec->strips + 3.0) * (double)backend_plain_edge_bytes(spec->cols);
    return spec->tiles == TILES_AT_WILL ? bytes : 0;
}

static bool is_too_vast(const life_board *board, const board_request *request)
{
    return !request->unbounded &&
           (double)request->rows * (double)request->cols >
               most_cells_per_strip * (double)max64(board->partition.strips, 1);
}

void plan_tiles_explain(const life_board *board, const board_request *request,
                        halolife_error *error)
{
    if (request->pattern_tiles == 0 || !is_too_vast(board, request)) return;
    const halolife_error refusal = *error;
    error_set(
        error, refusal.status,
        "%s. On a bounded board, empty space is free only up to 10^%.0f cells for each thread",
        refusal.message, log10(most_cells_per_strip));
}

bool plan_tiles_suffice(const life_board *board, const board_request *request)
{
    return request->pattern_tiles > 0 && !board->facts.devices &&
           tiles_can_cover(request->torus, request->cols) && !is_too_vast(board, request);
}

// Under Conway's rule, the wavefront is faster only on a soup that is thousands of cells wide.
bool plan_tiles_are_best(const life_board *board, const board_request *request)
{
    const double most_tiles = 1e4, least_cells = 1 << 28;
    return board->facts.skips && request->stays_sparse && rule_is_conway(request->rule) &&
           request->pattern_tiles <= most_tiles &&
           (double)request->rows * (double)request->cols >= least_cells;
}
