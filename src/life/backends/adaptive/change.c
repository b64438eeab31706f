// Rows going from one form into another. The old memory is given back as the new is taken up.
#include "life/backends/adaptive/state.h"
#include "life/backends/tiled/rows.h"

#include <malloc.h>

enum { PIECE_BYTES = 2 << 20, PIECE_ROWS = TILE_SIDE, TRIM_BYTES = 512 << 10 };

// One strip's rows, in either form.
typedef struct {
    life_strip *dense;
    tiled_strip *tiled;
} either_strip;

static void copy_rows(either_strip to, either_strip from, row_range rows, uint8_t *plain)
{
    if (to.tiled && from.tiled) {
        rows_copy(tiled_edit(to.tiled), &from.tiled->field, rows);
        return;
    }
    for (row_range one = {rows.first, rows.first + 1}; one.first < rows.end; one.first++, one.end++)
        if (to.tiled) {
            backend_dense.get_rows(from.dense, one, plain);
            rows_set(tiled_edit(to.tiled), one.first, plain);
        } else {
            rows_get(&from.tiled->field, one.first, plain);
            backend_dense.set_rows(to.dense, one, plain);
        }
}

// Without a trim, malloc would keep what was freed, for one thread's tiles alone.
static void drop(either_strip strip, row_range rows, int64_t *untrimmed)
{
    if (strip.dense) {
        backend_dense.drop_rows(strip.dense, rows);
    } else if ((*untrimmed += field_drop(&strip.tiled->field, rows)) >= TRIM_BYTES) {
        malloc_trim(0);
        *untrimmed = 0;
    }
}

void change_drop(skipping_strip *strip, row_range rows)
{
    drop((either_strip){strip->dense, strip->tiled}, rows, &(int64_t){0});
}

// Returns the rows that have moved. It stops, and leaves the rest, when tiles run out of memory.
static row_range move_rows(either_strip to, either_strip from, row_range rows,
                           const skipping_strip *strip)
{
    rows = range_overlap(rows, from.tiled ? tiled_live_rows(from.tiled)
                                          : backend_dense.live_rows(from.dense));
    const int64_t row_bytes = backend_plain_edge_bytes(strip->shared->spec.cols);
    const int64_t piece = max64(PIECE_ROWS, PIECE_BYTES / strip->shared->spec.strips / row_bytes);
    int64_t untrimmed = 0;
    for (int64_t first = rows.first; first < rows.end; first += piece) {
        const int64_t end = min64(first + piece, rows.end);
        copy_rows(to, from, (row_range){first, end}, strip->plain);
        if (to.tiled && !tiled_is_whole(to.tiled)) return (row_range){rows.first, first};
        // With the piece before, for the pages and lines that they share.
        drop(from, (row_range){max64(rows.first, first - piece), end}, &untrimmed);
    }
    return rows;
}

// The dense strip lacks these rows.
static void leave_tiles(skipping_strip *strip, row_range rows)
{
    move_rows((either_strip){strip->dense}, (either_strip){.tiled = strip->tiled}, rows, strip);
    dense_resume(strip->dense, strip->margin_age);
    tiled_destroy(strip->tiled);
    strip->tiled = NULL;
}

void change_to_tiles(skipping_strip *strip)
{
    skipping_shared *shared = strip->shared;
    strip->tiled = tiled_create(&shared->spec, strip->base.rows, strip->beyond, &shared->budget);
    if (!strip->tiled) return;
    const either_strip tiles = {.tiled = strip->tiled}, dense = {strip->dense};
    const row_range moved = move_rows(tiles, dense, strip->base.rows, strip);
    strip->margin_age = dense_margin_age(strip->dense);
    if (tiled_is_whole(strip->tiled)) {
        backend_dense.destroy(strip->dense);
        strip->dense = NULL;
    } else { // dropped pages are still mapped, so no limit can refuse them
        leave_tiles(strip, moved);
    }
}

void change_to_dense(skipping_strip *strip)
{
    if (!tiled_is_whole(strip->tiled)) return;
    strip->dense = backend_dense.create(strip->shared->dense, strip->base.rows, strip->beyond,
                                        &(halolife_error){HALOLIFE_OK});
    if (strip->dense) leave_tiles(strip, strip->base.rows);
}

void change_adopt(skipping_strip *strip, skipping_strip *from, row_range rows)
{
    if (strip->dense && from->dense) {
        backend_dense.adopt_rows(strip->dense, from->dense, rows);
        return;
    }
    move_rows((either_strip){strip->dense, strip->tiled}, (either_strip){from->dense, from->tiled},
              rows, strip);
    strip->margin_age = from->dense ? dense_margin_age(from->dense) : from->margin_age;
    if (strip->dense) dense_set_margin_age(strip->dense, strip->margin_age);
    // A loss must not go away with the strip that had it. A strip keeps its form in a move.
    if (strip->tiled && from->tiled && !tiled_is_whole(from->tiled))
        strip->tiled->out_of_memory = true;
}
