#include "formats/arrange.h"

#include "base/integer.h"

#include <inttypes.h>
#include <string.h>

// Takes each field from `over`, or from `under` where that is zero.
static life_grid overlay(life_grid over, life_grid under)
{
    return (life_grid){.shape = over.shape ? over.shape : under.shape,
                       .rows = over.rows ? over.rows : under.rows,
                       .cols = over.cols ? over.cols : under.cols};
}

bool arrange_parse_request(const input_request *request, parsed_request *asked,
                           halolife_error *error)
{
    life_grid options = {.rows = request->rows, .cols = request->cols}, suffix = {0};
    if (request->boundary)
        options.shape = strcmp(request->boundary, "torus") == 0 ? GRID_TORUS : GRID_PLANE;
    *asked = (parsed_request){.has_rule = request->rule != NULL,
                              .rule = RULE_CONWAY,
                              .generations = request->generations};
    if (request->rule && !grid_parse_rule(request->rule, &asked->rule, &suffix, error))
        return false;
    asked->grid = overlay(options, suffix);
    if (!suffix.shape) return true;
    suffix = overlay(suffix, options); // --rows or --cols may bound a side that is infinite
    if (!grid_check(request->rule, suffix, error)) return false;
    const char *conflict = asked->grid.rows != suffix.rows     ? "--rows"
                           : asked->grid.cols != suffix.cols   ? "--cols"
                           : asked->grid.shape != suffix.shape ? "--boundary"
                                                               : NULL;
    return !conflict ||
           error_invalid(error, "%s contradicts the grid in --rule %s; give one of them", conflict,
                         request->rule);
}

life_metadata arrange_grid(life_grid grid, life_rule rule, int64_t generation)
{
    return (life_metadata){.rows = grid.rows,
                           .cols = grid.cols,
                           .rule = rule,
                           .torus = grid.shape == GRID_TORUS,
                           .left = -(grid.cols / 2),
                           .top = -(grid.rows / 2),
                           .generation = generation};
}

// How far a pattern can grow from a side of this length. One cell a generation bounds every rule.
// With slow diagonals the pattern stays in a diamond, whose tip starts half the side's length away
// from the side.
static int64_t reach(life_rule rule, int64_t side, int64_t generations)
{
    if (side == 0) return 0;
    if (!rule_has_slow_diagonals(rule)) return generations;
    return min64(generations, side / 2 + divide_up(generations, 2));
}

// Any cell's coordinates may be written to a file, so they must stay within the readers' limit.
static bool check_position(const char *path, const life_metadata *metadata, halolife_error *error)
{
    return (min64(metadata->left, metadata->top) >= -PATTERN_MAX_COORDINATE &&
            max64(metadata->left + metadata->cols, metadata->top + metadata->rows) - 1 <=
                PATTERN_MAX_COORDINATE) ||
           error_invalid(error,
                         "%s: the board would reach past the limit of 2 x 10^18 for a "
                         "coordinate; move the pattern nearer to 0,0",
                         path);
}

static bool place_on_plane(const char *path, pattern_box live, int64_t generations,
                           arrangement *layout, halolife_error *error)
{
    life_metadata *metadata = &layout->metadata;
    const int64_t width = live.right - live.left, height = live.bottom - live.top;
    const int64_t most_across = (BOARD_MAX_SIDE - width) / 2,
                  most_down = (BOARD_MAX_SIDE - height) / 2;
    if (generations > 0 && (most_across == 0 || most_down == 0))
        return error_invalid(error,
                             "%s: the pattern has no room to grow within the limit of %" PRId64
                             " cells for a board's side; bound it with --rows and --cols",
                             path, BOARD_MAX_SIDE);
    // The margins are cut to the limit. The run notices the rare pattern that grows that far.
    const int64_t across = min64(reach(metadata->rule, height, generations), most_across);
    const int64_t down = min64(reach(metadata->rule, width, generations), most_down);
    metadata->unbounded = true;
    metadata->cols = max64(width + 2 * across, 1);
    metadata->rows = max64(height + 2 * down, 1);
    metadata->left = live.left - across;
    metadata->top = live.top - down;
    layout->col = -metadata->left;
    layout->row = -metadata->top;
    return check_position(path, metadata, error);
}

bool arrange_fits(pattern_box live, const arrangement *layout)
{
    return live.left == live.right ||
           (layout->col + live.left >= 0 && layout->col + live.right <= layout->metadata.cols &&
            layout->row + live.top >= 0 && layout->row + live.bottom <= layout->metadata.rows);
}

// Dead cells that the file states count towards the pattern's size, if there is room for them.
static int64_t centre(int64_t side, int64_t stated, int64_t live_end)
{
    return side / 2 - min64(max64(stated <= side ? stated : 0, live_end), side) / 2;
}

// Golly goes by the RLE header alone, and uses the corner if the header's size is of no use.
// Without a header it leaves the pattern at the origin.
static void place_by_header(const pattern_facts *pattern, arrangement *layout)
{
    const int64_t rows = layout->metadata.rows, cols = layout->metadata.cols;
    const bool centred = pattern->lacks_header || (pattern->width > 0 && pattern->width <= cols &&
                                                   pattern->height > 0 && pattern->height <= rows);
    layout->col = centred ? cols / 2 - pattern->width / 2 : 0;
    layout->row = centred ? rows / 2 - pattern->height / 2 : 0;
}

// MCell goes by the live cells' size, and rounds the other way.
static void place_by_cells(pattern_box live, arrangement *layout)
{
    layout->col = (layout->metadata.cols + 1 - (live.right - live.left)) / 2;
    layout->row = (layout->metadata.rows + 1 - (live.bottom - live.top)) / 2;
}

static bool place_on_grid(const char *path, const pattern_facts *pattern, bool own_size,
                          arrangement *layout, halolife_error *error)
{
    const life_metadata *metadata = &layout->metadata;
    const pattern_box live = pattern->live;
    int64_t least_rows = live.bottom, least_cols = live.right;
    if (pattern->positioned) {
        const life_metadata *frame =
            pattern->is_pbm && own_size ? &pattern->snapshot.metadata : metadata;
        layout->col = -frame->left;
        layout->row = -frame->top;
        least_cols = max64(-2 * live.left, 2 * live.right - 1);
        least_rows = max64(-2 * live.top, 2 * live.bottom - 1);
    } else {
        if (pattern->centred_by_cells)
            place_by_cells(live, layout);
        else
            place_by_header(pattern, layout);
        if (own_size && arrange_fits(live, layout)) return true;
        layout->col = centre(metadata->cols, pattern->width, live.right);
        layout->row = centre(metadata->rows, pattern->height, live.bottom);
    }
    if (arrange_fits(live, layout)) return true;
    if (max64(least_rows, least_cols) > BOARD_MAX_SIDE)
        return error_invalid(error,
                             "%s: the pattern doesn't fit, and no board reaches the position that "
                             "the file gives it; move it nearer to 0,0",
                             path);
    return error_invalid(error,
                         "%s: the pattern doesn't fit on %" PRId64 " rows x %" PRId64
                         " columns%s; it needs at least --rows %" PRId64 " --cols %" PRId64,
                         path, metadata->rows, metadata->cols,
                         pattern->positioned ? " at the position that the file gives it" : "",
                         least_rows, least_cols);
}

bool arrange_pattern(const char *path, const pattern_facts *pattern, const parsed_request *asked,
                     arrangement *layout, halolife_error *error)
{
    const life_grid grid = overlay(asked->grid, pattern->grid);
    const life_rule rule = asked->has_rule ? asked->rule : pattern->rule;
    *layout = (arrangement){.metadata = arrange_grid(grid, rule, pattern->generation)};

    const life_metadata *snapshot = &pattern->snapshot.metadata;
    const bool own_size = grid.rows == pattern->grid.rows && grid.cols == pattern->grid.cols;
    const bool unbounded = !pattern->grid.shape || snapshot->unbounded;
    if (unbounded && grid.shape != GRID_TORUS) {
        if (snapshot->unbounded && own_size && asked->generations == 0) {
            *layout = (arrangement){*snapshot, .col = -snapshot->left, .row = -snapshot->top};
            layout->metadata.rule = rule;
            layout->metadata.has_origin = false;
            return check_position(path, snapshot, error);
        }
        if (!asked->grid.rows && !asked->grid.cols)
            return place_on_plane(path, pattern->live, asked->generations, layout, error);
    }
    if (!pattern->grid.shape && (!grid.rows || !grid.cols))
        return error_invalid(error, "%s gives no board size, so %s needs both --rows and --cols",
                             path, grid.shape == GRID_TORUS ? "a torus" : "a bounded board");
    return grid_check(path, grid, error) && place_on_grid(path, pattern, own_size, layout, error);
}
