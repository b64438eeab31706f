// The wavefront and tiles as one back end.
#include "life/backend.h"

#include "base/text/number.h"
#include "life/backends/adaptive/step.h"
#include "life/backends/tiled/rows.h"
#include "life/backends/tiled/sparse_halo.h"

#include <math.h>
#include <stdlib.h>

// Strips that are never dense read each other's briefs, whatever their kernels.
enum { ONLY_BRIEFS = KERNEL_MAX_LANES + 1 };

// And their briefs grow with the live cells, since the board may be of any width.
enum { FIRST_BRIEF_BYTES = 64 << 10 };

// Only the wavefront needs plain rows.
static size_t plain_bytes(const backend_spec *spec)
{
    if (spec->tiles == TILES_ONLY) return 1;
    return (spec->alone ? 1 : spec->depth) * backend_plain_edge_bytes(spec->cols);
}

static backend_traits traits(const backend_spec *spec)
{
    backend_traits own = backend_dense.traits(spec);
    own.brief_bytes = spec->alone ? 0 : brief_bytes(spec->depth, spec->cols);
    if (spec->tiles == TILES_ONLY) {
        own.row_bytes = own.strip_bytes = own.rank_bytes = 0; // the tiles have a budget instead
        own.edge_row_bytes = 0;
        own.brief_bytes = min64(own.brief_bytes, FIRST_BRIEF_BYTES);
        own.edge_form = ONLY_BRIEFS;
    } else if (spec->tiles == TILES_AT_WILL) {
        own.row_bytes = fmax(own.row_bytes, tiled_row_bytes(spec->cols));
        own.strip_bytes = fmax(own.strip_bytes, tiled_strip_bytes(spec));
    }
    own.strip_bytes +=
        (double)(plain_bytes(spec) + (spec->alone ? 0 : 2 * spec->depth * own.edge_row_bytes));
    return own;
}

static void close_shared(void *opened)
{
    skipping_shared *shared = opened;
    if (shared) backend_dense.close(shared->dense);
    free(shared);
}

static void *open_shared(const backend_spec *spec, halolife_error *error)
{
    skipping_shared *shared = malloc(sizeof *shared);
    if (!shared) return backend_refuse_memory(error);
    const bool only_tiles = spec->tiles == TILES_ONLY;
    *shared = (skipping_shared){*spec, only_tiles ? NULL : backend_dense.open(spec, error),
                                only_tiles ? spec->tile_budget : INT64_MAX / 2};
    if (only_tiles || shared->dense) return shared;
    close_shared(shared);
    return NULL;
}

static skipping_strip *state_of(life_strip *strip)
{
    return (skipping_strip *)strip;
}

static const life_strip *dense_of(const life_strip *strip)
{
    return ((const skipping_strip *)strip)->dense;
}

static const tiled_strip *tiled_of(const life_strip *strip)
{
    return ((const skipping_strip *)strip)->tiled;
}

static const backend_spec *spec_of(const life_strip *strip)
{
    return &((const skipping_strip *)strip)->shared->spec;
}

static void destroy(life_strip *base)
{
    skipping_strip *strip = state_of(base);
    if (strip->dense) backend_dense.destroy(strip->dense);
    tiled_destroy(strip->tiled);
    free(strip->plain);
    free(strip->strided[TOP]);
    free(strip->strided[BOTTOM]);
    free(strip);
}

static life_strip *create_in_form(skipping_shared *shared, row_range rows,
                                  const strip_beyond beyond[2], bool tiled, halolife_error *error)
{
    skipping_strip *strip = backend_allocate_apart(sizeof *strip);
    if (!strip) return backend_refuse_memory(error);
    *strip = (skipping_strip){{&backend_skipping, rows},
                              shared,
                              {beyond[TOP], beyond[BOTTOM]},
                              .plain = malloc(plain_bytes(&shared->spec))};
    if (tiled)
        strip->tiled = tiled_create(&shared->spec, rows, beyond, &shared->budget);
    else
        strip->dense = backend_dense.create(shared->dense, rows, beyond, error);
    bool ok = strip->plain && (strip->tiled || strip->dense);
    for (int side = TOP; ok && side <= BOTTOM; side++)
        if (beyond[side] == BEYOND_ALIKE && shared->dense)
            ok = (strip->strided[side] = dense_allocate_edge(shared->dense)) != NULL;
    if (ok) return &strip->base;
    destroy(&strip->base);
    return backend_refuse_memory(error);
}

static life_strip *create(void *opened, row_range rows, const strip_beyond beyond[2],
                          halolife_error *error)
{
    const backend_spec *spec = &((skipping_shared *)opened)->spec;
    const bool tiled = spec->tiles == TILES_ONLY || (spec->tiles == TILES_AT_WILL && spec->sparse);
    return create_in_form(opened, rows, beyond, tiled, error);
}

static life_strip *create_like(const life_strip *old, row_range rows, halolife_error *error)
{
    const skipping_strip *like = (const skipping_strip *)old;
    life_strip *strip = create_in_form(like->shared, rows, like->beyond, like->tiled, error);
    if (strip) state_of(strip)->choice = like->choice;
    return strip;
}

static void settle(life_strip *base)
{
    skipping_strip *strip = state_of(base);
    if (strip->tiled) // a move may have replaced the neighbours, with what they knew of our edges
        brief_start_anew(strip->tiled);
    else if (spec_of(base)->sparse) // the empty space around a pattern takes up no pages
        dense_resume(strip->dense, dense_margin_age(strip->dense));
    else
        backend_dense.settle(strip->dense);
}

static bool check(const life_strip *strip, halolife_error *error)
{
    const tiled_strip *tiled = tiled_of(strip);
    if (!tiled || tiled_is_whole(tiled)) return true;
    if (tiled->field.loss != FIELD_OVER_BUDGET)
        return error_failed(error, "the system refused more memory for the live cells");
    return error_failed(error,
                        "the live cells have outgrown the %s of memory that a rank has for them; "
                        "use more nodes, or fewer ranks on each",
                        number_of_bytes((double)spec_of(strip)->tile_budget).text);
}

static void set_rows(life_strip *base, row_range rows, const uint8_t *plain)
{
    skipping_strip *strip = state_of(base);
    if (strip->dense) backend_dense.set_rows(strip->dense, rows, plain);
    for (int64_t i = 0; strip->tiled && i < range_count(rows); i++)
        rows_set(tiled_edit(strip->tiled), rows.first + i,
                 plain + i * divide_up(spec_of(base)->cols, 8));
}

static void get_rows(const life_strip *strip, row_range rows, uint8_t *plain)
{
    const tiled_strip *tiled = tiled_of(strip);
    if (!tiled) backend_dense.get_rows(dense_of(strip), rows, plain);
    for (int64_t i = 0; tiled && i < range_count(rows); i++)
        rows_get(&tiled->field, rows.first + i, plain + i * divide_up(tiled->field.cols, 8));
}

static int64_t next_live_row(const life_strip *strip, row_range rows)
{
    const tiled_strip *tiled = tiled_of(strip);
    return tiled ? rows_next_live(&tiled->field, rows)
                 : backend_next_live_row(dense_of(strip), rows);
}

static byte_range get_stretch(const life_strip *strip, int64_t row, int64_t from, uint8_t *plain)
{
    const tiled_strip *tiled = tiled_of(strip);
    return tiled ? rows_get_stretch(&tiled->field, row, from, plain)
                 : backend_get_stretch(dense_of(strip), spec_of(strip)->cols, row, from, plain);
}

static void set_cells(life_strip *base, int64_t row, int64_t col, int64_t count)
{
    skipping_strip *strip = state_of(base);
    if (strip->dense)
        backend_dense.set_cells(strip->dense, row, col, count);
    else
        rows_set_cells(tiled_edit(strip->tiled), row, col, count);
}

static int64_t count(const life_strip *strip)
{
    const tiled_strip *tiled = tiled_of(strip);
    return tiled ? rows_count_alive(&tiled->field, strip->rows)
                 : backend_dense.count(dense_of(strip));
}

static row_range live_rows(const life_strip *strip)
{
    const tiled_strip *tiled = tiled_of(strip);
    return tiled ? tiled_live_rows(tiled) : backend_dense.live_rows(dense_of(strip));
}

// Of the last step, in whole rows for each generation.
static double per_generation(const life_strip *strip, double cells)
{
    const int64_t generations = ((const skipping_strip *)strip)->generations;
    return generations ? cells / (double)spec_of(strip)->cols / (double)generations : 0;
}

static double workload(const life_strip *strip)
{
    const tiled_strip *tiled = tiled_of(strip);
    return tiled ? per_generation(strip, tiled->updates) : backend_dense.workload(dense_of(strip));
}

static double cost(const life_strip *strip)
{
    const tiled_strip *tiled = tiled_of(strip);
    return tiled ? per_generation(strip, tiled->cost) : backend_dense.workload(dense_of(strip));
}

static bool is_tiled(const life_strip *strip)
{
    return tiled_of(strip);
}

static void shape_profile(const life_strip *strip, strip_profile *profile)
{
    tiled_shape_profile(tiled_of(strip), profile);
}

static void drop_rows(life_strip *base, row_range rows)
{
    change_drop(state_of(base), rows);
}

static void adopt_rows(life_strip *strip, life_strip *from, row_range rows)
{
    change_adopt(state_of(strip), state_of(from), rows);
}

// A brief can be larger than the rows that it stands for.
static void *halo_place(const life_strip *strip, const strip_step *step, int side)
{
    (void)strip, (void)step, (void)side;
    return NULL;
}

const strip_backend backend_skipping = {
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
    .occupied_rows = live_rows, // to whole tiles
    .workload = workload,
    .drop_rows = drop_rows,
    .adopt_rows = adopt_rows,
    .export_edges = step_export_edges,
    .sweep_interior = step_sweep_interior,
    .finish_edges = step_finish_edges,
    .halo_place = halo_place,
    .skips = &(const skipping_calls){create_like, get_stretch, next_live_row, is_tiled, cost,
                                     shape_profile},
};
