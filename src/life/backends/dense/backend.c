#include "life/backends/dense/dense.h"

#include "base/os/pages.h"
#include "life/backends/common.h"
#include "life/backends/dense/edges.h"
#include "life/backends/dense/sweep.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    backend_spec spec;
    board_layout layout;
} dense_shared;

typedef struct {
    life_strip base;
    const dense_shared *shared;
    dense_strip cells;
    uint64_t *saved; // for its sweeps; mapped, since malloc would hold on to it after a move
    bool touched;
    int64_t margin_age; // see dense.h
} dense_state;

static board_layout layout_of(const backend_spec *spec)
{
    return layout_plan(spec->kernel, spec->cols, spec->torus, spec->depth);
}

static backend_traits traits(const backend_spec *spec)
{
    const board_layout layout = layout_of(spec);
    const int64_t row_bytes = layout_row_bytes(&layout);
    return (backend_traits){
        .row_bytes = (double)row_bytes,
        .strip_bytes = (double)(strip_bytes(&layout, 0, spec->depth) +
                                sweep_saved_rows(spec->depth) * row_bytes),
        .rank_bytes = (double)layout_table_bytes(&layout),
        .edge_bytes = spec->depth * row_bytes,
        .rows_per_second = backend_cpu_rate(spec) / (8 * (double)row_bytes),
        .seam_cols = layout.panel_cols,
    };
}

static void close_shared(void *shared)
{
    if (shared) layout_free(&((dense_shared *)shared)->layout);
    free(shared);
}

static void *open_shared(const backend_spec *spec, halolife_error *error)
{
    dense_shared *shared = malloc(sizeof *shared);
    if (shared) *shared = (dense_shared){*spec, layout_of(spec)};
    if (shared && layout_build(&shared->layout)) return shared;
    close_shared(shared);
    return backend_refuse_memory(error);
}

static dense_state *state_of(life_strip *strip)
{
    return (dense_state *)strip;
}

static const dense_strip *cells_of(const life_strip *strip)
{
    return &((const dense_state *)strip)->cells;
}

static size_t saved_bytes(const dense_shared *shared)
{
    return sweep_saved_rows(shared->spec.depth) * layout_row_bytes(&shared->layout);
}

static void destroy(life_strip *strip)
{
    dense_state *state = state_of(strip);
    strip_free(&state->cells);
    if (state->saved) pages_unmap(state->saved, saved_bytes(state->shared));
    free(state);
}

static life_strip *create(void *opened, row_range rows, const life_strip *old)
{
    (void)old;
    const dense_shared *shared = opened;
    const backend_spec *spec = &shared->spec;
    dense_state *state = backend_new_strip(sizeof *state, &backend_dense, spec, rows);
    if (!state) return NULL;
    state->shared = shared;
    state->saved = pages_map(saved_bytes(shared), 1, spec->strips);
    state->touched = spec->sparse; // the empty space around a pattern takes up no pages
    if (!state->saved ||
        !strip_init(&state->cells, &shared->layout, range_count(rows), spec->depth, spec->strips)) {
        destroy(&state->base);
        return NULL;
    }
    if (spec->every_cell) strip_pin(&state->cells);
    return &state->base;
}

static void prepare(life_strip *strip)
{
    dense_state *state = state_of(strip);
    if (!state->touched) {
        strip_touch(&state->cells);
        memset(state->saved, 0, saved_bytes(state->shared));
        state->touched = true;
    }
    if (state->cells.edited) strip_renew_margins(&state->cells);
}

// Once it has its memory, nothing can go wrong.
static bool check(const life_strip *strip, halolife_error *error)
{
    (void)strip, (void)error;
    return true;
}

static void set_rows(life_strip *strip, row_range rows, const uint8_t *plain)
{
    dense_strip *cells = &state_of(strip)->cells;
    for (int64_t row = rows.first; row < rows.end; row++, plain += strip_plain_bytes(cells))
        strip_set_row(cells, row - strip->rows.first, plain);
}

static void get_rows(const life_strip *strip, row_range rows, uint8_t *plain)
{
    const dense_strip *cells = cells_of(strip);
    for (int64_t row = rows.first; row < rows.end; row++, plain += strip_plain_bytes(cells))
        strip_get_row(cells, row - strip->rows.first, plain);
}

static void set_cells(life_strip *strip, int64_t row, int64_t col, int64_t count)
{
    strip_set_cells(&state_of(strip)->cells, row - strip->rows.first, col, count);
}

static int64_t count(const life_strip *strip)
{
    return strip_population(cells_of(strip));
}

static row_range live_rows(const life_strip *strip, row_range rows)
{
    const row_range live = strip_live_rows(cells_of(strip));
    return range_overlap(rows,
                         (row_range){strip->rows.first + live.first, strip->rows.first + live.end});
}

static row_range occupied_rows(const life_strip *strip)
{
    const row_range rows = strip_occupied_rows(cells_of(strip));
    return (row_range){strip->rows.first + rows.first, strip->rows.first + rows.end};
}

double dense_workload(const life_strip *strip)
{
    const dense_strip *cells = cells_of(strip);
    int64_t rows = 0;
    for (int panel = 0; panel < cells->layout->panel_count; panel++)
        rows += range_count(cells->live[panel]);
    return (double)rows / cells->layout->panel_count;
}

static strip_profile profile(const life_strip *strip)
{
    return backend_even_profile(dense_workload(strip));
}

static void drop_rows(life_strip *strip, row_range rows)
{
    strip_drop(&state_of(strip)->cells, backend_own_rows(strip, rows));
}

static void adopt_rows(life_strip *strip, life_strip *from, row_range rows)
{
    assert(from->backend == strip->backend);
    dense_state *state = state_of(strip), *old = state_of(from);
    state->margin_age = old->margin_age;
    if (range_count(rows))
        strip_adopt(&state->cells, rows.first - strip->rows.first, &old->cells,
                    backend_own_rows(from, rows));
}

int64_t dense_next_age(const void *shared, int64_t age, int64_t generations)
{
    const int64_t margin = ((const dense_shared *)shared)->layout.margin;
    return (age + generations > margin ? 0 : age) + generations;
}

static void export_edges(life_strip *strip, const strip_step *step, edge_box boxes[2])
{
    dense_state *state = state_of(strip);
    assert(!state->cells.edited);
    const int64_t age = dense_next_age(state->shared, state->margin_age, step->generations);
    if (age < state->margin_age + step->generations) strip_renew_margins(&state->cells);
    state->margin_age = age;
    assert(state->margin_age <= state->shared->layout.margin);
    for (int side = TOP; side <= BOTTOM; side++)
        if (strip->has_neighbour[side])
            edges_export(&state->cells, side, step->generations, &boxes[side]);
}

static strip_sweep sweep_of(life_strip *strip, const strip_step *step)
{
    dense_state *state = state_of(strip);
    return (strip_sweep){&state->cells, strip->spec->rule, *step, strip->has_neighbour,
                         state->saved};
}

static void advance_interior(life_strip *strip, const strip_step *step)
{
    const strip_sweep sweep = sweep_of(strip, step);
    sweep_interior(&sweep);
}

static step_work finish_edges(life_strip *strip, const strip_step *step,
                              const strip_edge *const halos[2])
{
    const double before = dense_workload(strip), generations = (double)step->generations;
    strided_rows rows[2];
    for (int side = TOP; side <= BOTTOM; side++)
        rows[side] = edges_import(&state_of(strip)->cells, side, step->generations, halos[side]);
    const strip_sweep sweep = sweep_of(strip, step);
    sweep_edges(&sweep, rows);
    // Rows that die in a sweep are computed all the same.
    const double after = dense_workload(strip);
    return (step_work){fmax(before, after) * generations, after * generations};
}

double dense_row_cells(const void *shared, row_range cols)
{
    const board_layout *layout = &((const dense_shared *)shared)->layout;
    const int64_t panels =
        divide_up(cols.end, layout->panel_cols) - cols.first / layout->panel_cols;
    return 64.0 * layout->words * (double)panels;
}

void dense_resume(life_strip *strip, int64_t age)
{
    state_of(strip)->touched = true;
    state_of(strip)->margin_age = age;
    prepare(strip);
}

const strip_backend backend_dense = {
    .traits = traits,
    .open = open_shared,
    .close = close_shared,
    .create = create,
    .destroy = destroy,
    .prepare = prepare,
    .check = check,
    .set_rows = set_rows,
    .set_cells = set_cells,
    .get_rows = get_rows,
    .get_stretch = backend_get_whole_row,
    .count = count,
    .live_rows = live_rows,
    .occupied_rows = occupied_rows,
    .profile = profile,
    .drop_rows = drop_rows,
    .adopt_rows = adopt_rows,
    .export_edges = export_edges,
    .sweep_interior = advance_interior,
    .finish_edges = finish_edges,
};
