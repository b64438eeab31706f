#include "life/backends/tiled/tiled.h"

#include "base/text/number.h"
#include "life/backends/common.h"
#include "life/backends/tiled/pass.h"
#include "life/backends/tiled/rows.h"
#include "life/backends/tiled/sparse_halo.h"

#include <malloc.h>
#include <stdlib.h>

enum {
    FIRST_EDGE_BYTES = 64 << 10, // edges grow with the live cells, as the board may be of any width
    TRIM_BYTES = 512 << 10,
};

_Static_assert((int)BACKEND_DROP_ROWS >= TILE_SIDE, "drop_rows frees whole lines");

typedef struct {
    backend_spec spec;
    field_budget budget;
    _Atomic int64_t untrimmed;
    const kernel_routine *routine;
} tiled_shared;

backend_traits tiled_full_traits(const backend_spec *spec)
{
    const int64_t tile_cols = divide_up(spec->cols, TILE_SIDE);
    // Five sets can have an entry for each group, and room for half as many again.
    const double sets = 7.5 * sizeof(set_entry) * (double)tile_cols / GROUP_TILES;
    const double row_bytes = (field_line_bytes(spec->cols) + sets) / TILE_SIDE;
    // A strip also has its ghost rows, the rest of its last line, and two lines of results.
    return (backend_traits){row_bytes,
                            (double)(2 * spec->depth + INT64_C(3) * TILE_SIDE) * row_bytes,
                            spec->sparse ? MEMO_RANK_BYTES : 0,
                            .edge_bytes = 8 * sparse_halo_words(spec->depth, tile_cols)};
}

static backend_traits traits(const backend_spec *spec)
{
    return (backend_traits){
        .rank_bytes = tiled_full_traits(spec).rank_bytes,
        .sparse_only = true,
        .first_kind = EDGE_SPARSE,
        .edge_bytes = min64(tiled_full_traits(spec).edge_bytes, FIRST_EDGE_BYTES),
        .rows_per_second =
            backend_cpu_rate(spec) / (double)max64(spec->cols, INT64_C(64) * spec->kernel->lanes),
        .seam_cols = TILE_SIDE,
    };
}

static void *open_shared(const backend_spec *spec, halolife_error *error)
{
    const kernel_routine *routine = program_for_tiles(spec->program, error);
    if (!routine) return NULL;
    tiled_shared *shared = malloc(sizeof *shared);
    if (shared) *shared = (tiled_shared){*spec, spec->budget, .routine = routine};
    return shared ? shared : backend_refuse_memory(error);
}

const kernel_routine *tiled_routine(const void *shared)
{
    return ((const tiled_shared *)shared)->routine;
}

static const tile_field *field_of(const life_strip *strip)
{
    return &((const tiled_strip *)strip)->field;
}

// For setting cells, after which it isn't known which are active.
static tile_field *edit(life_strip *base)
{
    tiled_strip *strip = (tiled_strip *)base;
    strip->stale = true;
    return &strip->field;
}

static void destroy(life_strip *base)
{
    tiled_strip *strip = (tiled_strip *)base;
    memo_free(&strip->memo);
    field_free(&strip->field);
    wake_free(&strip->wakes);
    for (int i = 0; i < 2; i++) {
        free(strip->pending[i].results);
        set_free(&strip->sent[i].touched);
    }
    set_free(&strip->columns);
    free(strip);
}

static life_strip *create(void *opened, row_range rows, const life_strip *old)
{
    (void)old;
    tiled_shared *shared = opened;
    const backend_spec *spec = &shared->spec;
    tiled_strip *strip = backend_new_strip(sizeof *strip, &backend_tiled, spec, rows);
    if (!strip) return NULL;
    strip->routine = shared->routine;
    if (shared->spec.sparse) memo_init(&strip->memo, shared->spec.strips);
    strip->untrimmed = &shared->untrimmed;
    strip->wakes = (tile_wakes){&strip->field, spec->torus};
    const row_range with_ghosts = {rows.first - strip->base.has_neighbour[TOP] * spec->depth,
                                   rows.end + strip->base.has_neighbour[BOTTOM] * spec->depth};
    if (field_init(edit(&strip->base), with_ghosts, spec->cols, &shared->budget))
        return &strip->base;
    destroy(&strip->base);
    return NULL;
}

// A move may have replaced the neighbours' strips, and with them what they knew of our edges.
static void prepare(life_strip *base)
{
    tiled_strip *strip = (tiled_strip *)base;
    strip->sent[TOP].rows = strip->sent[BOTTOM].rows = 0;
}

static bool check(const life_strip *strip, halolife_error *error)
{
    if (tiled_is_whole((const tiled_strip *)strip)) return true;
    if (field_of(strip)->loss != FIELD_OVER_BUDGET)
        return error_failed(error, "the system refused more memory for the live cells");
    return error_failed(error,
                        "the live cells have outgrown the %s of memory that a rank has for them; "
                        "use more nodes, or fewer ranks on each",
                        number_of_bytes((double)strip->spec->budget).text);
}

static void set_rows(life_strip *strip, row_range rows, const uint8_t *plain)
{
    for (int64_t row = rows.first; row < rows.end; row++, plain += divide_up(strip->spec->cols, 8))
        rows_set(edit(strip), row, plain);
}

static void set_cells(life_strip *strip, int64_t row, int64_t col, int64_t count)
{
    rows_set_cells(edit(strip), row, col, count);
}

static void get_rows(const life_strip *strip, row_range rows, uint8_t *plain)
{
    for (int64_t row = rows.first; row < rows.end; row++, plain += divide_up(strip->spec->cols, 8))
        rows_get(field_of(strip), row, plain);
}

static byte_range get_stretch(const life_strip *strip, int64_t row, int64_t from, uint8_t *plain)
{
    return rows_get_stretch(field_of(strip), row, from, plain);
}

static int64_t count(const life_strip *strip)
{
    return rows_count_alive(field_of(strip), strip->rows);
}

static row_range live_rows(const life_strip *strip, row_range rows)
{
    return rows_live(field_of(strip), range_overlap(rows, strip->rows));
}

row_range tiled_live_cols(const life_strip *strip)
{
    const tile_field *field = field_of(strip);
    return (row_range){(int64_t)field->first_col * TILE_SIDE,
                       min64(field->cols, (field->last_col + INT64_C(1)) * TILE_SIDE)};
}

// The work of the last step is taken to lie where the tiles are that are awake now.
static strip_profile profile(const life_strip *base)
{
    const tiled_strip *strip = (const tiled_strip *)base;
    const tile_field *field = &strip->field;
    strip_profile profile = backend_even_profile(strip->cost / (double)field->cols /
                                                 (double)max64(strip->generations, 1));
    double tiles = 0;
    for (int64_t line = field->used_lines.first; line < field->used_lines.end; line++)
        tiles += field->lines[line] ? field->lines[line]->tile_count : 0;
    const double slower_than_copying = 8;
    profile.rebuilding =
        (float)(slower_than_copying * tiles / field->line_count / field->tile_cols);

    const row_range live = backend_live_rows(base);
    const tile_set *awake = wake_collected(&strip->wakes);
    double parts[PROFILE_PARTS] = {0}, all = 0;
    for (int64_t i = 0; i < awake->count && range_count(live); i++) {
        const int64_t line = set_line(awake->entries[i]);
        const int64_t middle = field_rows_of(field, (row_range){line, line}).first + TILE_SIDE / 2;
        const int64_t row = min64(max64(middle, live.first), live.end - 1);
        const int awake_here = __builtin_popcount(awake->entries[i].tiles);
        parts[(row - live.first) * PROFILE_PARTS / range_count(live)] += awake_here;
        all += awake_here;
    }
    for (int i = 0; all > 0 && i < PROFILE_PARTS; i++)
        profile.parts[i] *= (float)(parts[i] / all * PROFILE_PARTS);
    return profile;
}

// Without a trim, malloc would keep what was freed, for one thread's tiles alone.
static void drop_rows(life_strip *base, row_range rows)
{
    tiled_strip *strip = (tiled_strip *)base;
    const int64_t freed = field_drop(&strip->field, rows);
    if (atomic_fetch_add_explicit(strip->untrimmed, freed, memory_order_relaxed) + freed <
        TRIM_BYTES)
        return;
    atomic_store_explicit(strip->untrimmed, 0, memory_order_relaxed);
    malloc_trim(0);
}

static void copy_rows(life_strip *to, const life_strip *from, row_range rows, void *context)
{
    (void)context;
    rows_copy(edit(to), field_of(from), rows);
}

// If the old strip has lost cells for lack of memory, the new one must fail its check too.
static void adopt_rows(life_strip *strip, life_strip *from, row_range rows)
{
    backend_transfer(strip, from, rows, copy_rows, NULL);
    if (!tiled_is_whole((tiled_strip *)from)) ((tiled_strip *)strip)->out_of_memory = true;
}

static void export_edges(life_strip *strip, const strip_step *step, edge_box boxes[2])
{
    for (int side = TOP; side <= BOTTOM; side++)
        if (strip->has_neighbour[side])
            sparse_halo_export((tiled_strip *)strip, side, step->generations, &boxes[side]);
}

// A pass goes over all tiles in order, so the whole strip is interior, and needs the halos first.
static void sweep_interior(life_strip *base, const strip_step *step)
{
    tiled_strip *strip = (tiled_strip *)base;
    const strip_edge *const *halos = step->await_halos(step->context);
    for (int side = TOP; side <= BOTTOM; side++)
        if (base->has_neighbour[side])
            sparse_halo_import(strip, side, step->generations, halos[side]);
    pass_through_step(strip, step);
}

static step_work finish_edges(life_strip *base, const strip_step *step,
                              const strip_edge *const halos[2])
{
    (void)step, (void)halos;
    const tiled_strip *strip = (const tiled_strip *)base;
    const double cols = (double)strip->field.cols;
    return (step_work){strip->updates / cols, strip->cost / cols, .irregular = true,
                       .swept = strip->swept};
}

const strip_backend backend_tiled = {
    .traits = traits,
    .open = open_shared,
    .close = free,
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
    .occupied_rows = backend_live_rows, // to whole tiles
    .profile = profile,
    .drop_rows = drop_rows,
    .adopt_rows = adopt_rows,
    .export_edges = export_edges,
    .sweep_interior = sweep_interior,
    .finish_edges = finish_edges,
};
