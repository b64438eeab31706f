#include "life/backends/tiled/pass.h"

#include "life/backends/tiled/near.h"

#include <stdlib.h>

enum { POLL_GROUPS = 256 };

// As shares of the time of a full pass on a tile: getting its window, that and storing it, and
// what limits add.
static const double gather_share = 0.15, fixed_share = 0.25, limits_share = 0.3;

typedef struct {
    tiled_strip *strip;
    const life_kernel *kernel;
    row_range new_rows; // that it brings up to date
    tile_pass request;
    // What the computed tiles add to the strip's sums, for each generation.
    int64_t gains[TILE_MARGIN + 1];
    // Of the current line.
    tile_limits limits;
    bool limited, near_side[2];
    int64_t own_rows;
    // How much it has done.
    int64_t windows, tiles, limited_tiles, own_cells;
} strip_pass;

static double tile_share(int generations)
{
    return fixed_share + (1 - fixed_share) * generations / TILE_MARGIN;
}

static double full_cost(const life_kernel *kernel)
{
    return kernel->tile_cost * TILE_SIDE * TILE_SIDE * TILE_MARGIN;
}

// A pass of an odd length computes all tiles, so a step has at most one. A pass of one generation
// is avoided, as it can't tell which cells are active.
static int pass_length(int64_t left)
{
    return (int)min64(left, TILE_MARGIN - left % 2);
}

double pass_guess_cost(const life_kernel *kernel, int64_t generations, double awake, double alive)
{
    double tiles = 0;
    for (int length; generations > 0; generations -= length) {
        length = pass_length(generations);
        tiles += tile_share(length) * (length % 2 ? alive : awake);
    }
    return tiles * full_cost(kernel);
}

// Adding or removing a tile moves others, so those that stay come first.
static void commit(tiled_strip *strip, line_results *pending)
{
    if (pending->count == 0) return;
    const struct tile_result *const end = pending->results + pending->count;
    bool changes = false;
    for (const struct tile_result *result = pending->results; result < end; result++)
        if (result->kept && result->old)
            field_copy(result->old, &result->tile, sizeof result->tile);
        else
            changes = true;
    for (const struct tile_result *result = pending->results; changes && result < end; result++) {
        if (!result->kept) field_remove(&strip->field, pending->line, result->tile.col);
        field_tile *added =
            result->old ? NULL : field_add(&strip->field, pending->line, result->tile.col);
        if (added) field_copy(added, &result->tile, sizeof result->tile);
    }
    pending->count = 0;
}

static tile_rows in_window(row_range rows, int64_t top)
{
    return (tile_rows){(int)max64(rows.first - top, 0), (int)min64(rows.end - top, TILE_WINDOW)};
}

// The line above stays as it was until this one is done.
static void enter_line(strip_pass *pass, int64_t line)
{
    tiled_strip *strip = pass->strip;
    line_results *pending = strip->pending;
    commit(strip, &pending[1]);
    if (pending[0].line < line - 1) commit(strip, &pending[0]);
    const line_results emptied = pending[1];
    pending[1] = pending[0];
    pending[0] = emptied;
    pending[0].line = line;

    const row_range rows = field_rows_of(&strip->field, (row_range){line, line + 1});
    const row_range window = {rows.first - TILE_MARGIN, rows.end + TILE_MARGIN};
    const row_range world = range_overlap(window, strip->field.rows);
    pass->limits.world_rows = in_window(world, window.first);
    pass->limits.new_rows = in_window(pass->new_rows, window.first);
    pass->limited = range_count(world) < TILE_WINDOW ||
                    range_count(range_overlap(rows, pass->new_rows)) < TILE_SIDE;
    pass->request.counted_rows = in_window(strip->base.rows, window.first);
    pass->own_rows = range_count(range_overlap(rows, strip->base.rows));
    for (int side = TOP; side <= BOTTOM; side++)
        pass->near_side[side] =
            strip->base.has_neighbour[side] &&
            range_count(range_overlap(rows, tiled_rows_at(strip, side, strip->base.spec->depth)));
}

// Advances one tile, and returns the kernel's outcome; 0 for a window without life.
static unsigned compute(strip_pass *pass, int64_t line, const tile_cells *const around[9],
                        field_tile *next)
{
    const tile_field *field = &pass->strip->field;
    const bool torus = pass->strip->base.spec->torus;
    const int64_t board_end = TILE_MARGIN + field->cols - (int64_t)next->col * TILE_SIDE;
    const bool at_border = next->col == 0 || board_end < TILE_WINDOW;
    tile_window window;
    bool alive = pass->kernel->gather(&window, around);
    if (at_border && torus) alive |= near_wrap(pass->strip, line, next->col, board_end, &window);
    pass->windows++;
    if (!alive) return 0;

    pass->request.limits = NULL;
    if (at_border || pass->limited) {
        uint64_t world = next->col == 0 ? UINT64_MAX >> TILE_MARGIN : UINT64_MAX;
        if (board_end < TILE_WINDOW) world &= ~(UINT64_MAX >> board_end);
        pass->limits.world_cols = torus ? UINT64_MAX : world;
        pass->limits.own_cols = field_own_cols(field, next->col);
        pass->request.limits = &pass->limits;
        pass->limited_tiles++;
    }
    const unsigned outcome = memo_advance(&pass->strip->memo, pass->kernel, pass->strip->routine,
                                          &next->cells, &window, &pass->request);
    if (outcome & MEMO_RECALLED) return outcome;
    pass->tiles++;
    pass->own_cells += pass->own_rows * min64(TILE_SIDE, board_end - TILE_MARGIN);
    if (pass->strip->counting) {
        const int *counts = pass->request.counts, last = pass->request.generations;
        for (int g = 0; g <= last; g++) pass->gains[g] += counts[g];
        next->alive[0] = (uint16_t)counts[last];
        next->alive[1] = (uint16_t)counts[last - 1];
    }
    if (outcome & TILE_ALIVE || !next->alive[1]) return outcome;
    // A tile that is dead at every other generation is kept for its count.
    next->cells = field_dead_tile;
    return outcome | TILE_ALIVE;
}

static bool make_room(line_results *pending, int64_t most)
{
    if (pending->count + GROUP_TILES <= pending->room) return true;
    const int64_t room = min64(2 * pending->room, most) + GROUP_TILES;
    struct tile_result *results = realloc(pending->results, room * sizeof *results);
    if (!results) return false;
    pending->results = results;
    pending->room = room;
    return true;
}

// `replaced` gets the sums of the tiles that it computes, as they were.
static bool compute_group(strip_pass *pass, set_entry awake, int64_t replaced[2])
{
    tiled_strip *strip = pass->strip;
    line_results *pending = &strip->pending[0];
    if (!make_room(pending, strip->field.tile_cols)) return false;
    const int32_t line = set_line(awake), group = set_group(awake);
    const tile_cells *near[GROUP_TILES + 2][3];
    near_find(&strip->field, line, group, awake.tiles, near);

    uint64_t active[3] = {0};
    uint32_t touched = 0;
    for (uint32_t left = awake.tiles; left; left &= left - 1) {
        const int x = __builtin_ctz(left);
        struct tile_result *result = &pending->results[pending->count];
        field_tile *next = &result->tile;
        next->col = group * GROUP_TILES + x;
        next->alive[0] = next->alive[1] = 0;
        const unsigned outcome =
            compute(pass, line, (const tile_cells **)near + 3 * (ptrdiff_t)x, next);
        for (int y = 0; y < 3; y++) active[y] |= (uint64_t)(outcome >> 3 * y & 7) << x;

        const bool had = near[x + 1][1] != &field_dead_tile;
        if (had && strip->counting)
            for (int i = 0; i < 2; i++)
                replaced[i] += ((const field_tile *)near[x + 1][1])->alive[i];
        result->old = had ? (field_tile *)near[x + 1][1] : NULL;
        result->kept = outcome & TILE_ALIVE;
        pending->count += had || result->kept;
        touched |= (uint32_t)(had || result->kept) << x;
    }
    wake_near(&strip->wakes, line, group, active);
    bool ok = true;
    for (int side = TOP; side <= BOTTOM; side++)
        if (pass->near_side[side] && touched)
            ok &= set_add(&strip->sent[side].touched, set_key(0, group), touched);
    return ok;
}

// The population of a sleeping tile alternates between its two counts. In an odd pass no tile
// sleeps.
static void keep_count(const strip_pass *pass, const int64_t replaced[2], int64_t *populations)
{
    int64_t *alive = pass->strip->alive;
    const int64_t asleep[] = {alive[0] - replaced[0], alive[1] - replaced[1]};
    const int last = pass->request.generations;
    for (int g = 1; g <= last; g++)
        if (populations[g - 1] >= 0) populations[g - 1] += asleep[g % 2] + pass->gains[g];
    alive[0] = asleep[0] + pass->gains[last];
    alive[1] = asleep[1] + pass->gains[last - 1];
}

// Generations `done` to `done + length` of a step.
static void run_pass(tiled_strip *strip, const strip_step *step, int64_t done, int length)
{
    const int64_t later = step->generations - done - length;
    strip_pass pass = {
        strip,
        strip->base.spec->kernel,
        range_overlap((row_range){strip->base.rows.first - later, strip->base.rows.end + later},
                      strip->field.rows),
        {length, .from = step->from + done},
    };
    for (int g = 1; g <= length; g++)
        pass.request.count_at |= (unsigned)(step->populations[done + g - 1] >= 0) << g;
    if (pass.request.count_at && !strip->counting) strip->counting = strip->stale = true;
    if (strip->counting) pass.request.count_at |= 3U << (length - 1);
    if (strip->stale || length % 2) wake_lines(&strip->wakes, strip->field.used_lines);

    const tile_set *awake = wake_take(&strip->wakes);
    const row_range lines = field_lines_of(&strip->field, pass.new_rows);
    const int64_t first = set_find(awake, set_key(lines.first, 0));
    const int64_t end = set_find(awake, set_key(lines.end, 0));
    int64_t replaced[2] = {0};
    for (int64_t i = first; i < end && !strip->out_of_memory; i++) {
        const int32_t line = set_line(awake->entries[i]);
        if (i == first || line != strip->pending[0].line) enter_line(&pass, line);
        strip->out_of_memory = !compute_group(&pass, awake->entries[i], replaced);
        if (step->poll && i % POLL_GROUPS == 0) step->poll(step->context);
    }
    commit(strip, &strip->pending[1]);
    commit(strip, &strip->pending[0]);
    wake_collect(&strip->wakes);
    strip->stale = length == 1;

    if (strip->counting) keep_count(&pass, replaced, step->populations + done);
    strip->updates += (double)pass.own_cells * length;
    strip->swept += (double)pass.tiles * TILE_WINDOW * TILE_WINDOW * length;
    strip->cost +=
        full_cost(pass.kernel) *
        (gather_share * (double)(pass.windows - pass.tiles) +
         tile_share(length) * ((double)pass.tiles + limits_share * (double)pass.limited_tiles));
}

void pass_through_step(tiled_strip *strip, const strip_step *step)
{
    strip->updates = strip->swept = strip->cost = 0;
    strip->generations = step->generations;
    for (int64_t done = 0; done < step->generations && tiled_is_whole(strip);) {
        const int length = pass_length(step->generations - done);
        run_pass(strip, step, done, length);
        done += length;
    }
}
