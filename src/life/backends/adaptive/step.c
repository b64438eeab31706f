#include "life/backends/adaptive/step.h"

#include "life/backends/adaptive/probe.h"
#include "life/backends/tiled/pass.h"
#include "life/backends/tiled/sparse_halo.h"

// A sweep's pass over memory costs about as much as this many generations.
enum { PASS_GENERATIONS = 2 };

static bool wants_tiles(skipping_strip *strip)
{
    const skipping_shared *shared = strip->shared;
    const double row_cells = dense_row_cells(shared->dense, 0, shared->spec.cols);
    const double cost = backend_dense.workload(strip->dense) * row_cells *
                        (double)(strip->generations + PASS_GENERATIONS);
    return choice_wants_probe(&strip->choice, cost, probe_own_cost(&shared->spec, row_cells)) &&
           choice_wants_tiles(&strip->choice, cost,
                              probe_tile_cost(strip->dense, &shared->spec, strip->generations,
                                              ++strip->probes, strip->plain));
}

static bool wants_dense(skipping_strip *strip)
{
    const tile_field *field = &strip->tiled->field;
    const int64_t rows = range_count(tiled_live_rows(strip->tiled));
    const double row_cells =
        rows ? dense_row_cells(strip->shared->dense, (int64_t)field->first_col * TILE_SIDE,
                               min64(field->cols, (field->last_col + INT64_C(1)) * TILE_SIDE))
             : 0;
    const double cost = (double)rows * row_cells * (double)(strip->generations + PASS_GENERATIONS);
    return choice_wants_dense(&strip->choice, cost, strip->tiled->cost);
}

// A strip becomes dense one step after it has chosen to, so that its halos are whole by then.
static void choose_form(skipping_strip *strip)
{
    if (strip->shared->spec.tiles != TILES_AT_WILL || strip->generations == 0) return;
    if (strip->leaving) {
        change_to_dense(strip);
        strip->leaving = false;
    } else if (strip->tiled) {
        strip->leaving = wants_dense(strip);
    } else if (wants_tiles(strip)) {
        change_to_tiles(strip);
    }
}

void step_export_edges(life_strip *base, const strip_step *step, strip_edge edges[2])
{
    skipping_strip *strip = (skipping_strip *)base;
    choose_form(strip);
    strip->generations = step->generations;
    if (strip->dense) {
        edges[TOP].brief_words = edges[BOTTOM].brief_words = 0;
        backend_dense.export_edges(strip->dense, step, edges);
        return;
    }
    if (strip->shared->dense)
        strip->margin_age =
            dense_age_margins(strip->shared->dense, strip->margin_age, step->generations);
    for (int side = TOP; side <= BOTTOM; side++)
        brief_export(strip->tiled, side, step->generations, strip->leaving, &edges[side]);
}

void step_sweep_interior(life_strip *base, const strip_step *step)
{
    const skipping_strip *strip = (skipping_strip *)base;
    if (strip->dense) backend_dense.sweep_interior(strip->dense, step);
}

static strip_edge for_dense(skipping_strip *strip, int side, int64_t rows, strip_edge halo)
{
    if (!halo.brief_words) return halo;
    if (!brief_to_plain(halo, rows, strip->shared->spec.cols, strip->plain)) return (strip_edge){0};
    dense_edge_from_plain(strip->shared->dense, (strip_edge){strip->plain, rows},
                          strip->strided[side]);
    return (strip_edge){strip->strided[side], rows};
}

static strip_edge for_tiles(skipping_strip *strip, int side, strip_edge halo)
{
    if (!halo.rows || strip->beyond[side] != BEYOND_ALIKE) return halo;
    dense_edge_to_plain(strip->shared->dense, halo, strip->strided[side], strip->plain);
    return (strip_edge){strip->plain, halo.rows};
}

void step_finish_edges(life_strip *base, const strip_step *step, const strip_edge halos[2])
{
    skipping_strip *strip = (skipping_strip *)base;
    const int64_t rows = step->generations;
    if (strip->dense) {
        const strip_edge top = for_dense(strip, TOP, rows, halos[TOP]);
        const strip_edge bottom = for_dense(strip, BOTTOM, rows, halos[BOTTOM]);
        backend_dense.finish_edges(strip->dense, step, (strip_edge[]){top, bottom});
        return;
    }
    for (int side = TOP; side <= BOTTOM; side++)
        brief_import(strip->tiled, side, rows, for_tiles(strip, side, halos[side]));
    pass_through_step(strip->tiled, step);
}
