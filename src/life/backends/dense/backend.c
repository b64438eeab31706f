// The wavefront as a back end.
#include "life/backends/dense/dense.h"

#include "base/os/pages.h"
#include "life/backends/dense/edges.h"
#include "life/backends/dense/sweep.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    backend_spec spec;
    board_layout layout;
} dense_shared;

typedef struct {
    life_strip base;
    const dense_shared *shared;
    strip_beyond beyond[2];
    dense_strip cells;
    uint64_t *saved;       // for its sweeps; mapped, since malloc would hold on to it after a move
    uint64_t *unpacked[2]; // a halo from an unlike neighbour, in our own form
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
    const bool tuned = rule_is_conway(spec->rule);
    return (backend_traits){
        .row_bytes = (double)row_bytes,
        .strip_bytes = (double)(strip_bytes(&layout, 0, spec->depth) +
                                sweep_saved_rows(spec->depth) * row_bytes),
        .rank_bytes = (double)(layout_table_bytes(&layout) + 2 * spec->depth * row_bytes),
        .rows_per_second = spec->kernel->nominal_rate / (tuned ? 1 : 3) / (8 * (double)row_bytes),
        .edge_row_bytes = row_bytes,
        .edge_form = spec->kernel->lanes, // the layout depends on nothing else of a kernel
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
    free(state->unpacked[TOP]);
    free(state->unpacked[BOTTOM]);
    free(state);
}

static life_strip *create(void *opened, row_range rows, const strip_beyond beyond[2],
                          halolife_error *error)
{
    const dense_shared *shared = opened;
    dense_state *state = backend_allocate_apart(sizeof *state);
    if (!state) return backend_refuse_memory(error);
    *state = (dense_state){{&backend_dense, rows},
                           shared,
                           {beyond[TOP], beyond[BOTTOM]},
                           .saved = pages_map(saved_bytes(shared), 1, shared->spec.strips)};
    const int64_t depth = shared->spec.depth;
    bool ok = state->saved;
    for (int side = TOP; ok && side <= BOTTOM; side++)
        if (beyond[side] == BEYOND_UNLIKE)
            ok = (state->unpacked[side] = edges_allocate(&shared->layout, depth)) != NULL;
    if (ok &&
        strip_init(&state->cells, &shared->layout, range_count(rows), depth, shared->spec.strips)) {
        if (shared->spec.every_cell) strip_pin(&state->cells);
        return &state->base;
    }
    destroy(&state->base);
    return backend_refuse_memory(error);
}

static void settle(life_strip *strip)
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

static row_range live_rows(const life_strip *strip)
{
    const row_range live = strip_live_rows(cells_of(strip));
    return (row_range){strip->rows.first + live.first, strip->rows.first + live.end};
}

static row_range occupied_rows(const life_strip *strip)
{
    const row_range rows = strip_occupied_rows(cells_of(strip));
    return (row_range){strip->rows.first + rows.first, strip->rows.first + rows.end};
}

static double workload(const life_strip *strip)
{
    const dense_strip *cells = cells_of(strip);
    int64_t rows = 0;
    for (int panel = 0; panel < cells->layout->panel_count; panel++)
        rows += range_count(cells->live[panel]);
    return (double)rows / cells->layout->panel_count;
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

static void export_edges(life_strip *strip, const strip_step *step, strip_edge edges[2])
{
    dense_state *state = state_of(strip);
    assert(!state->cells.edited);
    const int64_t age = dense_age_margins(state->shared, state->margin_age, step->generations);
    if (age < state->margin_age + step->generations) strip_renew_margins(&state->cells);
    state->margin_age = age;
    assert(state->margin_age <= state->shared->layout.margin);
    for (int side = TOP; side <= BOTTOM; side++)
        if (state->beyond[side] != BEYOND_BORDER)
            edges[side].rows =
                edges_export(&state->cells, side, step->generations,
                             state->beyond[side] == BEYOND_UNLIKE, edges[side].bytes);
}

static strip_sweep sweep_of(dense_state *state, const strip_step *step)
{
    return (strip_sweep){
        .strip = &state->cells,
        .rule = state->shared->spec.rule,
        .step = *step,
        .neighbour = {state->beyond[TOP] != BEYOND_BORDER, state->beyond[BOTTOM] != BEYOND_BORDER},
        .saved = state->saved,
    };
}

static void advance_interior(life_strip *strip, const strip_step *step)
{
    const strip_sweep sweep = sweep_of(state_of(strip), step);
    sweep_interior(&sweep);
}

static void finish_edges(life_strip *strip, const strip_step *step, const strip_edge halos[2])
{
    dense_state *state = state_of(strip);
    const uint64_t *rows[2] = {NULL, NULL};
    for (int side = TOP; side <= BOTTOM; side++) {
        assert(halos[side].rows == 0 || halos[side].rows == step->generations);
        if (halos[side].rows == 0) continue;
        uint64_t *unpacked = state->unpacked[side];
        if (unpacked) edges_from_plain(&state->shared->layout, halos[side], unpacked);
        rows[side] = unpacked ? unpacked : halos[side].bytes;
    }
    const strip_sweep sweep = sweep_of(state, step);
    sweep_edges(&sweep, rows);
}

// With several panels, a halo's parts lie apart.
static void *halo_place(const life_strip *strip, const strip_step *step, int side)
{
    const dense_state *state = (const dense_state *)strip;
    const dense_strip *cells = &state->cells;
    if (state->beyond[side] != BEYOND_ALIKE || cells->layout->panel_count > 1) return NULL;
    return strip_row(cells, 0, side == TOP ? -step->generations : cells->rows);
}

double dense_row_cells(const void *shared, int64_t first_col, int64_t end_col)
{
    const board_layout *layout = &((const dense_shared *)shared)->layout;
    const int64_t panels = divide_up(end_col, layout->panel_cols) - first_col / layout->panel_cols;
    return 64.0 * layout->words * (double)panels;
}

int64_t dense_margin_age(const life_strip *strip)
{
    return ((const dense_state *)strip)->margin_age;
}

void dense_set_margin_age(life_strip *strip, int64_t age)
{
    state_of(strip)->margin_age = age;
}

int64_t dense_age_margins(const void *shared, int64_t age, int64_t generations)
{
    return (age + generations > ((const dense_shared *)shared)->layout.margin ? 0 : age) +
           generations;
}

void dense_resume(life_strip *strip, int64_t margin_age)
{
    state_of(strip)->touched = true;
    settle(strip);
    dense_set_margin_age(strip, margin_age);
}

uint64_t *dense_allocate_edge(const void *opened)
{
    const dense_shared *shared = opened;
    return edges_allocate(&shared->layout, shared->spec.depth);
}

void dense_edge_from_plain(const void *shared, strip_edge plain, uint64_t *edge)
{
    edges_from_plain(&((const dense_shared *)shared)->layout, plain, edge);
}

void dense_edge_to_plain(const void *shared, strip_edge edge, uint64_t *room, uint8_t *plain)
{
    edges_to_plain(&((const dense_shared *)shared)->layout, edge, room, plain);
}

const strip_backend backend_dense = {
    .traits = traits,
    .open = open_shared,
    .close = close_shared,
    .create = create,
    .destroy = destroy,
    .settle = settle,
    .check = check,
    .set_rows = set_rows,
    .get_rows = get_rows,
    .set_cells = set_cells,
    .count = count,
    .live_rows = live_rows,
    .occupied_rows = occupied_rows,
    .workload = workload,
    .drop_rows = drop_rows,
    .adopt_rows = adopt_rows,
    .export_edges = export_edges,
    .sweep_interior = advance_interior,
    .finish_edges = finish_edges,
    .halo_place = halo_place,
};
