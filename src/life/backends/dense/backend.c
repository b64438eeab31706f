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

static board_layout layout_of(const backend_spec *spec)
{
    return layout_plan(spec->kernel, spec->cols, spec->torus, spec->depth);
}

static size_t memory_bytes(const board_layout *layout, int64_t rows, int64_t depth)
{
    return (rows + 4 * depth) * layout_row_bytes(layout);
}

static size_t saved_bytes(const board_layout *layout, int64_t depth)
{
    return sweep_saved_rows(depth) * layout_row_bytes(layout);
}

static backend_traits traits(const backend_spec *spec)
{
    const board_layout layout = layout_of(spec);
    const int64_t row_bytes = layout_row_bytes(&layout);
    return (backend_traits){
        .row_bytes = (double)row_bytes,
        .strip_bytes =
            (double)(memory_bytes(&layout, 0, spec->depth) + saved_bytes(&layout, spec->depth)),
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
    if (!shared) return backend_refuse_memory(error);
    *shared = (dense_shared){*spec, layout_of(spec)};
    bool ok = layout_build(&shared->layout) || backend_refuse_memory(error);
    for (int i = 0; ok && i < shared->layout.panel_count; i++) {
        board_panel *panel = &shared->layout.panels[i];
        const kernel_shape shape = {shared->layout.vectors, shared->layout.wraps, panel->wall};
        panel->routine = program_for_rows(spec->program, shape, error);
        ok = panel->routine != NULL;
    }
    if (ok) return shared;
    close_shared(shared);
    return NULL;
}

static void destroy(life_strip *base)
{
    dense_strip *strip = (dense_strip *)base;
    if (strip->memory)
        pages_unmap(strip->memory, memory_bytes(strip->layout, strip->rows, strip->depth));
    if (strip->saved) pages_unmap(strip->saved, saved_bytes(strip->layout, strip->depth));
    free(strip);
}

static life_strip *create(void *opened, row_range rows, const life_strip *old)
{
    (void)old;
    const backend_spec *spec = &((dense_shared *)opened)->spec;
    const board_layout *layout = &((dense_shared *)opened)->layout;
    // The live ranges change in every step, so they share the strip's own cache lines.
    const size_t bytes = sizeof(dense_strip) + layout->panel_count * sizeof(row_range);
    dense_strip *strip = backend_new_strip(bytes, &backend_dense, spec, rows);
    if (!strip) return NULL;
    *strip = (dense_strip){
        strip->base,
        layout,
        range_count(rows),
        spec->depth,
        .saved = pages_map(saved_bytes(layout, spec->depth), 1, spec->strips),
        .origin = 2 * spec->depth,
        .live = (row_range *)(strip + 1),
        .touched = spec->sparse, // the empty space around a pattern takes up no pages
    };
    // A move fills each panel from two places at once.
    strip->memory = pages_map(memory_bytes(layout, strip->rows, strip->depth),
                              2 * layout->panel_count, spec->strips);
    if (!strip->memory || !strip->saved) {
        destroy(&strip->base);
        return NULL;
    }
    for (int panel = 0; panel < layout->panel_count; panel++)
        strip_trim(strip, panel, (row_range){0, 0});
    return &strip->base;
}

// The first touch puts the memory on the calling thread's NUMA node.
static void prepare(life_strip *base)
{
    dense_strip *strip = (dense_strip *)base;
    if (!strip->touched) {
        pages_touch(strip->memory, memory_bytes(strip->layout, strip->rows, strip->depth),
                    range_count(backend_live_rows(base)) > 0);
        memset(strip->saved, 0, saved_bytes(strip->layout, strip->depth));
        strip->touched = true;
    }
    if (strip->edited) strip_renew_margins(strip);
}

// Once it has its memory, nothing can go wrong.
static bool check(const life_strip *strip, halolife_error *error)
{
    (void)strip, (void)error;
    return true;
}

double dense_workload(const life_strip *strip)
{
    const dense_strip *cells = (const dense_strip *)strip;
    int64_t rows = 0;
    for (int panel = 0; panel < cells->layout->panel_count; panel++)
        rows += range_count(cells->live[panel]);
    return (double)rows / cells->layout->panel_count;
}

static strip_profile profile(const life_strip *strip)
{
    return backend_even_profile(dense_workload(strip));
}

static int64_t next_age(const board_layout *layout, int64_t age, int64_t generations)
{
    return (age + generations > layout->margin ? 0 : age) + generations;
}

int64_t dense_next_age(const void *shared, int64_t age, int64_t generations)
{
    return next_age(&((const dense_shared *)shared)->layout, age, generations);
}

static void export_edges(life_strip *base, const strip_step *step, edge_box boxes[2])
{
    dense_strip *strip = (dense_strip *)base;
    assert(!strip->edited);
    const int64_t age = next_age(strip->layout, strip->margin_age, step->generations);
    if (age < strip->margin_age + step->generations) strip_renew_margins(strip);
    strip->margin_age = age;
    assert(age <= strip->layout->margin);
    for (int side = TOP; side <= BOTTOM; side++)
        if (base->has_neighbour[side]) edges_export(strip, side, step->generations, &boxes[side]);
}

static step_work finish_edges(life_strip *base, const strip_step *step,
                              const strip_edge *const halos[2])
{
    dense_strip *strip = (dense_strip *)base;
    const double before = dense_workload(base), generations = (double)step->generations;
    strided_rows rows[2];
    for (int side = TOP; side <= BOTTOM; side++)
        rows[side] = edges_import(strip, side, step->generations, halos[side]);
    sweep_edges(strip, step, rows);
    // Rows that die in a sweep are computed all the same.
    const double after = dense_workload(base);
    return (step_work){fmax(before, after) * generations, after * generations,
                       .swept = 64.0 * strip->layout->words * (double)strip->swept};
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
    ((dense_strip *)strip)->touched = true;
    ((dense_strip *)strip)->margin_age = age;
    prepare(strip);
}

const strip_backend backend_dense = {
    .traits = traits,
    .open = open_shared,
    .close = close_shared,
    .circuit = backend_cpu_circuit,
    .create = create,
    .destroy = destroy,
    .prepare = prepare,
    .check = check,
    .set_rows = strip_set_rows,
    .set_cells = strip_set_cells,
    .get_rows = strip_get_rows,
    .get_stretch = backend_get_whole_row,
    .count = strip_count,
    .live_rows = strip_live_rows,
    .occupied_rows = strip_occupied_rows,
    .profile = profile,
    .drop_rows = strip_drop_rows,
    .adopt_rows = strip_adopt_rows,
    .export_edges = export_edges,
    .sweep_interior = sweep_interior,
    .finish_edges = finish_edges,
};
