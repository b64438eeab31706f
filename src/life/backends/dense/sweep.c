// Where a sweep of depth 3 does its work, for a strip of rows 0 to 9 with both neighbours:
//
//     position      -3 -2 -1  0  1  2  3  4  5  6  7  8  9 10 11 12
//     at the start   h  h  h  0  1  2  3  4  5  6  7  8  9  h  h  h    h: halo
//     generation 1   n  n  n  i  i  i  i  i  i  i  i  f  f  f          i: interior
//     generation 2   n  n  n  i  i  i  i  i  i  f  f  f                f: far edge
//     generation 3   n  n  n  i  i  i  i  f  f  f                      n: near edge
//
// Position p comes from p, p + 1 and p + 2 of the generation before. So life at positions from
// `first` up to `end` can after g generations only be at those from first - 2g up to `end`.
#include "life/backends/dense/sweep.h"

#include "base/integer.h"

#include <assert.h>
#include <string.h>

enum {
    BLOCK_BYTES =
        16 << 10, // that one generation advances before the next; half a first-level cache
    POLL_BLOCKS = 16,
    LINE_WORDS = 8,
};

// One panel of a strip, turned so that the sweep runs from its near end, row 0, to its far end.
typedef struct {
    const strip_step *step;
    const bool *neighbour;
    const board_layout *layout;
    const board_panel *panel;
    uint64_t *origin, *saved;
    ptrdiff_t pitch;
    size_t row_size;
    int64_t rows, depth;
    int near, far; // TOP and BOTTOM, in some order
    row_range live;
    int64_t *swept;
} panel_view;

static bool runs_down(const dense_strip *strip)
{
    return strip->origin >= 2 * strip->depth;
}

static row_range turned(const dense_strip *strip, row_range range)
{
    return runs_down(strip) ? range
                            : (row_range){strip->rows - range.end, strip->rows - range.first};
}

static panel_view view_panel(dense_strip *strip, const strip_step *step, int panel)
{
    const board_layout *layout = strip->layout;
    bool down = runs_down(strip);
    assert(strip->origin >= strip->depth && strip->origin <= 3 * strip->depth);
    assert(step->generations >= 1 && step->generations <= min64(strip->depth, strip->rows));
    return (panel_view){
        .step = step,
        .neighbour = strip->base.has_neighbour,
        .layout = layout,
        .panel = &layout->panels[panel],
        .origin = strip_row(strip, panel, down ? 0 : strip->rows - 1),
        .saved = strip->saved + panel * sweep_saved_rows(strip->depth) * layout->words,
        .pitch = down ? layout->words : -layout->words,
        .row_size = layout->words * sizeof(uint64_t),
        .rows = strip->rows,
        .depth = step->generations,
        .near = down ? TOP : BOTTOM,
        .far = down ? BOTTOM : TOP,
        .live = turned(strip, strip->live[panel]),
        .swept = &strip->swept,
    };
}

static uint64_t *at(const panel_view *view, int64_t position)
{
    return view->origin + position * view->pitch;
}

// The lowest address of the `count` positions from `first` on.
static uint64_t *span(const panel_view *view, int64_t first, int64_t count)
{
    return at(view, view->pitch > 0 ? first : first + count - 1);
}

// Brings positions `from` up to `to` to generation g, but for those that life can't have reached.
static void advance(const panel_view *view, int64_t g, int64_t from, int64_t to)
{
    from = max64(from, view->live.first - 2 * g);
    to = min64(to, view->live.end);
    if (from >= to) return;
    // The kernel reads two positions further, and all must lie among the panel's spare rows.
    assert(from >= -view->depth && to + 2 <= view->rows + view->depth);
    const life_kernel *kernel = view->layout->kernel;
    kernel->step(view->panel->routine, view->step->from + g - 1, at(view, from), view->pitch,
                 to - from);
    *view->swept += to - from;

    int64_t *populations = &view->step->populations[g - 1];
    if (*populations < 0) return;
    from = max64(from, -g);
    to = min64(to, view->rows - g);
    *populations += kernel->count(at(view, from), view->pitch, to - from, view->layout->vectors,
                                  view->panel->own);
}

// The near edge comes last, and needs positions 0 and 1 as each generation left them.
static uint64_t *saved_pair(const panel_view *view, int64_t g)
{
    return view->saved + 2 * g * view->layout->words;
}

// Takes in the starting rows from `front` up to `end`, and advances each generation as far as they
// allow. Meanwhile it prefetches as many rows again.
static void advance_front(const panel_view *view, int64_t front, int64_t end)
{
    const bool *neighbour = view->neighbour;
    int64_t coming = max64(0, min64(end - front, view->rows - end));
    const uint64_t *line = span(view, end, coming), *last = line + coming * view->layout->words;
    int64_t lines = divide_up(last - line, LINE_WORDS * view->depth);

    for (int64_t g = 1; g <= view->depth; g++) {
        for (int64_t i = 0; i < lines && line < last; i++, line += LINE_WORDS)
            __builtin_prefetch(line, 1, 2);
        int64_t from = front - 2 * g, to = end - 2 * g;
        int64_t first = neighbour[view->near] ? 0 : -g;
        int64_t border = neighbour[view->far] ? INT64_MAX : view->rows - g;
        if (neighbour[view->near] && from < 0 && to >= 0)
            memcpy(saved_pair(view, g - 1), span(view, 0, 2), 2 * view->row_size);
        advance(view, g, max64(from, first), min64(to, border));
        if (from < border && to >= border) memset(at(view, border), 0, view->row_size);
    }
}

static void advance_fronts(const panel_view *view, int64_t first, int64_t last, bool polling)
{
    // The kernel is fastest on pairs of rows.
    const int64_t block = BLOCK_BYTES / (int64_t)view->row_size / 2 * 2, lag = 2 * view->depth;
    for (int64_t front = first, blocks = 0; front < last; front += block) {
        int64_t end = min64(front + block, last);
        bool empty = end <= view->live.first || front - lag >= view->live.end;
        if (empty && front >= lag) continue; // the first blocks also save the near edge's pairs
        advance_front(view, front, end);
        if (polling && blocks++ % POLL_BLOCKS == 0) view->step->poll(view->step->context);
    }
}

void sweep_interior(life_strip *base, const strip_step *step)
{
    dense_strip *strip = (dense_strip *)base;
    strip->swept = 0;
    for (int panel = 0; panel < strip->layout->panel_count; panel++) {
        panel_view view = view_panel(strip, step, panel);
        int64_t last = view.rows + (view.neighbour[view.far] ? 0 : view.depth);
        advance_fronts(&view, 0, last, step->poll != NULL);
    }
}

static void take_halo(panel_view *view, const uint64_t *halo, int64_t position)
{
    if (!halo || words_are_dead(halo, view->depth * view->layout->words)) return;
    uint64_t *place = span(view, position, view->depth);
    if (place != halo) memcpy(place, halo, view->depth * view->row_size);
    view->live.first = min64(view->live.first, position);
    view->live.end = max64(view->live.end, position + view->depth);
}

// The wavefront goes on into the halo, and leaves rows there that are no longer of use.
static void finish_far_edge(panel_view *view, const uint64_t *halo)
{
    take_halo(view, halo, view->rows);
    advance_fronts(view, view->rows, view->rows + view->depth, false);
    memset(span(view, view->rows - view->depth, 2 * view->depth), 0,
           2 * view->depth * view->row_size);
}

// At every generation, the positions before 0 hold the rows that the wavefront had to leave out.
static void finish_near_edge(panel_view *view, const uint64_t *halo)
{
    take_halo(view, halo, -view->depth);
    uint64_t *pair = span(view, 0, 2);
    memcpy(saved_pair(view, view->depth), pair, 2 * view->row_size);
    for (int64_t g = 1; g <= view->depth; g++) {
        memcpy(pair, saved_pair(view, g - 1), 2 * view->row_size);
        advance(view, g, -view->depth, 0);
    }
    memcpy(pair, saved_pair(view, view->depth), 2 * view->row_size);
}

// A sample of what the next sweep relies on: all is zero outside the live rows.
static inline bool ends_are_dead(const dense_strip *strip)
{
    const int words = strip->layout->words;
    return words_are_dead(strip_row(strip, 0, -1), words) &&
           words_are_dead(strip_row(strip, 0, strip->rows), words);
}

static const uint64_t *in_panel(strided_rows rows, int panel)
{
    return rows.words ? rows.words + panel * rows.panel_words : NULL;
}

void sweep_edges(dense_strip *strip, const strip_step *step, const strided_rows halos[2])
{
    const int panels = strip->layout->panel_count;
    const int64_t depth = step->generations;
    for (int panel = 0; panel < panels; panel++) {
        panel_view view = view_panel(strip, step, panel);
        if (view.neighbour[view.far]) finish_far_edge(&view, in_panel(halos[view.far], panel));
        if (view.neighbour[view.near]) finish_near_edge(&view, in_panel(halos[view.near], panel));
        row_range reach = {max64(view.live.first - depth, 0),
                           min64(view.live.end + depth, view.rows)};
        strip->live[panel] = turned(strip, reach);
    }
    strip->origin += runs_down(strip) ? -depth : depth;
    for (int panel = 0; panel < panels; panel++) strip_trim(strip, panel, strip->live[panel]);
    assert(ends_are_dead(strip));
}
