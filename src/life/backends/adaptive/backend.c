#include "life/backends/adaptive/adaptive.h"

#include "life/backends/adaptive/choice.h"
#include "life/backends/common.h"
#include "life/backends/dense/dense.h"
#include "life/backends/tiled/tiled.h"

#include <math.h>
#include <stdlib.h>

// A dense sweep's pass over memory costs about as much as this many generations.
enum { PASS_GENERATIONS = 2 };

typedef struct {
    backend_spec spec;
    void *dense, *tiled; // what those two back ends share
} adaptive_shared;

typedef struct {
    life_strip base;
    const adaptive_shared *shared;
    life_strip *inner;
    uint8_t *plain;     // room for a row
    int64_t margin_age; // see dense.h; it is kept up while the strip is tiled too
    backend_choice choice;
    uint64_t probes;
    int64_t generations; // of the last step, or 0
    double cost;         // of that, as in step_work
    bool wants_change;
    bool may_change; // it has asked its neighbours for plain edges, which both back ends read
} adaptive_strip;

static life_strip *inner_of(const life_strip *strip)
{
    return ((const adaptive_strip *)strip)->inner;
}

static bool is_tiled(const life_strip *inner)
{
    return inner->backend == &backend_tiled;
}

static backend_traits traits(const backend_spec *spec)
{
    const backend_traits tiled = tiled_full_traits(spec);
    backend_traits own = backend_dense.traits(spec);
    own.row_bytes = fmax(own.row_bytes, tiled.row_bytes);
    own.strip_bytes =
        fmax(own.strip_bytes, tiled.strip_bytes) + (double)edge_plain_bytes(spec->cols);
    own.rank_bytes += tiled.rank_bytes;
    own.edge_bytes = max64(own.edge_bytes, tiled.edge_bytes);
    own.changes_storage = true;
    return own;
}

static void close_shared(void *opened)
{
    adaptive_shared *shared = opened;
    if (!shared) return;
    backend_dense.close(shared->dense);
    backend_tiled.close(shared->tiled);
    free(shared);
}

static void *open_shared(const backend_spec *spec, halolife_error *error)
{
    adaptive_shared *shared = malloc(sizeof *shared);
    if (!shared) return backend_refuse_memory(error);
    *shared =
        (adaptive_shared){*spec, backend_dense.open(spec, error), backend_tiled.open(spec, error)};
    if (shared->dense && shared->tiled) return shared;
    close_shared(shared);
    return NULL;
}

static life_strip *create_inner(const adaptive_shared *shared, row_range rows, bool tiled)
{
    return tiled ? backend_tiled.create(shared->tiled, rows, NULL)
                 : backend_dense.create(shared->dense, rows, NULL);
}

static void destroy(life_strip *base)
{
    adaptive_strip *strip = (adaptive_strip *)base;
    if (strip->inner) strip->inner->backend->destroy(strip->inner);
    free(strip->plain);
    free(strip);
}

static life_strip *create(void *opened, row_range rows, const life_strip *old)
{
    const adaptive_shared *shared = opened;
    adaptive_strip *strip =
        backend_new_strip(sizeof *strip, &backend_adaptive, &shared->spec, rows);
    if (!strip) return NULL;
    strip->shared = shared;
    strip->inner = create_inner(shared, rows, old ? is_tiled(inner_of(old)) : shared->spec.sparse);
    strip->plain = malloc(edge_plain_bytes(shared->spec.cols));
    if (old) strip->choice = ((const adaptive_strip *)old)->choice;
    if (strip->inner && strip->plain) return &strip->base;
    destroy(&strip->base);
    return NULL;
}

static void prepare(life_strip *base)
{
    const adaptive_strip *strip = (adaptive_strip *)base;
    strip->inner->backend->prepare(strip->inner);
    if (!is_tiled(strip->inner)) dense_resume(strip->inner, strip->margin_age);
}

// These only pass the call on.
#define INNER(call, strip, ...) inner_of(strip)->backend->call(inner_of(strip), ##__VA_ARGS__)

static bool check(const life_strip *strip, halolife_error *error)
{
    return INNER(check, strip, error);
}

static void set_rows(life_strip *strip, row_range rows, const uint8_t *plain)
{
    INNER(set_rows, strip, rows, plain);
}

static void set_cells(life_strip *strip, int64_t row, int64_t col, int64_t count)
{
    INNER(set_cells, strip, row, col, count);
}

static void get_rows(const life_strip *strip, row_range rows, uint8_t *plain)
{
    INNER(get_rows, strip, rows, plain);
}

static byte_range get_stretch(const life_strip *strip, int64_t row, int64_t from, uint8_t *plain)
{
    return INNER(get_stretch, strip, row, from, plain);
}

static int64_t count(const life_strip *strip)
{
    return INNER(count, strip);
}

static row_range live_rows(const life_strip *strip, row_range rows)
{
    return INNER(live_rows, strip, rows);
}

static strip_profile profile(const life_strip *strip)
{
    return INNER(profile, strip);
}

static void drop_rows(life_strip *strip, row_range rows)
{
    INNER(drop_rows, strip, rows);
}

static void sweep_interior(life_strip *strip, const strip_step *step)
{
    INNER(sweep_interior, strip, step);
}

static void copy_rows(life_strip *to, const life_strip *from, row_range rows, void *plain)
{
    for (row_range one = {rows.first, rows.first + 1}; one.first < rows.end;
         one.first++, one.end++) {
        from->backend->get_rows(from, one, plain);
        to->backend->set_rows(to, one, plain);
    }
}

static void adopt_rows(life_strip *base, life_strip *from, row_range rows)
{
    adaptive_strip *strip = (adaptive_strip *)base;
    strip->margin_age = ((adaptive_strip *)from)->margin_age;
    if (strip->inner->backend == inner_of(from)->backend)
        INNER(adopt_rows, base, inner_of(from), rows);
    else
        backend_transfer(strip->inner, inner_of(from), rows, copy_rows, strip->plain);
}

// The strip stays as it is if there is no memory for the change. Tiles can run out of it halfway,
// and the rows then go back: dropped pages are still mapped, so no limit can refuse them.
static void change_backend(adaptive_strip *strip)
{
    halolife_error ignored;
    life_strip *old = strip->inner;
    life_strip *new = old->backend->check(old, &ignored)
                          ? create_inner(strip->shared, old->rows, !is_tiled(old))
                          : NULL;
    if (!new) return;
    const row_range moved = backend_transfer(new, old, old->rows, copy_rows, strip->plain);
    if (new->backend->check(new, &ignored))
        strip->inner = new;
    else
        backend_transfer(old, new, moved, copy_rows, strip->plain);
    life_strip *spare = strip->inner == new ? old : new;
    spare->backend->destroy(spare);
    if (!is_tiled(strip->inner)) dense_resume(strip->inner, strip->margin_age);
}

// By the costs of the last step, in cell updates of a strided row.
static bool other_is_cheaper(adaptive_strip *strip, int64_t generation)
{
    const life_strip *inner = strip->inner;
    const backend_spec *spec = inner->spec;
    const double sweep = (double)(strip->generations + PASS_GENERATIONS);
    if (is_tiled(inner)) {
        const double rows = (double)range_count(backend_live_rows(inner));
        const double cells =
            rows > 0 ? dense_row_cells(strip->shared->dense, tiled_live_cols(inner)) : 0;
        return choice_wants_dense(&strip->choice, rows * cells * sweep,
                                  strip->cost * (double)spec->cols);
    }
    const double cells = dense_row_cells(strip->shared->dense, (row_range){0, spec->cols});
    const double cost = dense_workload(inner) * cells * sweep;
    return choice_wants_probe(&strip->choice, cost, tiled_probe_cost(spec, cells)) &&
           choice_wants_tiles(&strip->choice, cost,
                              tiled_probe(inner, tiled_routine(strip->shared->tiled),
                                          &(strip_step){strip->generations, .from = generation},
                                          ++strip->probes, strip->plain));
}

static void export_edges(life_strip *base, const strip_step *step, edge_box boxes[2])
{
    adaptive_strip *strip = (adaptive_strip *)base;
    if (strip->generations && !strip->wants_change)
        strip->wants_change = other_is_cheaper(strip, step->from);
    if (strip->wants_change && (strip->may_change || base->spec->alone)) {
        change_backend(strip);
        strip->wants_change = false;
    }
    strip->may_change = strip->wants_change || choice_expects_tiles(&strip->choice);
    strip->margin_age = dense_next_age(strip->shared->dense, strip->margin_age, step->generations);
    INNER(export_edges, base, step, boxes);
    for (int side = TOP; side <= BOTTOM; side++)
        if (base->has_neighbour[side] && strip->may_change) boxes[side].edge->wanted = EDGE_PLAIN;
}

static step_work finish_edges(life_strip *base, const strip_step *step,
                              const strip_edge *const halos[2])
{
    adaptive_strip *strip = (adaptive_strip *)base;
    const step_work work = INNER(finish_edges, base, step, halos);
    strip->generations = step->generations;
    strip->cost = work.cost;
    return work;
}

const strip_backend backend_adaptive = {
    .traits = traits,
    .open = open_shared,
    .close = close_shared,
    .circuit = backend_cpu_circuit,
    .create = create,
    .destroy = destroy,
    .prepare = prepare,
    .check = check,
    .set_rows = set_rows,
    .set_cells = set_cells,
    .get_rows = get_rows,
    .get_stretch = get_stretch,
    .count = count,
    .live_rows = live_rows,
    .occupied_rows = backend_live_rows,
    .profile = profile,
    .drop_rows = drop_rows,
    .adopt_rows = adopt_rows,
    .export_edges = export_edges,
    .sweep_interior = sweep_interior,
    .finish_edges = finish_edges,
};
