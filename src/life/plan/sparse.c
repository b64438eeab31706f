#include "life/plan/sparse.h"

#include "kernels/tile.h"

static bool leaves_empty(double tiles, int64_t rows, int64_t cols)
{
    return tiles > 0 && tiles * TILE_SIDE * TILE_SIDE < (double)rows * (double)cols / 16;
}

bool sparse_is_mostly_empty(const board_request *request, int64_t rows)
{
    return leaves_empty(request->pattern_tiles, rows, request->cols);
}

// The plane is sized for a pattern that grows at full speed, which few rules allow. A bounded board
// leaves a pattern the time to fill it, unless the run is short and soups die down as in Conway's
// rule. Life spreads by at most one cell a generation.
bool sparse_stays_so(const board_request *request)
{
    if (request->unbounded)
        return sparse_is_mostly_empty(request, request->rows) && !rule_is_explosive(request->rule);
    const double spread = 1 + 2.0 * (double)request->generations / TILE_SIDE;
    return rule_is_conway(request->rule) &&
           leaves_empty(request->pattern_tiles * spread * spread, request->rows, request->cols);
}

// Under Conway's rule, the dense back end is faster only on a soup that is thousands of cells wide.
bool sparse_needs_only_tiles(const board_request *request)
{
    const double most_tiles = 1e4, least_cells = 1 << 28;
    return sparse_stays_so(request) && rule_is_conway(request->rule) &&
           request->pattern_tiles <= most_tiles &&
           (double)request->rows * (double)request->cols >= least_cells;
}
