#include "life/backends/tiled/sparse_halo.h"

#include "life/backends/tiled/rows.h"

#include <assert.h>

static const uint64_t active_flag = UINT64_C(1) << 32; // of a column

static void add_columns(tiled_strip *strip, tile_set *set, int32_t group, uint32_t tiles)
{
    if (!set_add(set, set_key(0, group), tiles)) strip->out_of_memory = true;
}

static void add_present(tiled_strip *strip, tile_set *set, row_range lines)
{
    for (int64_t index = lines.first; index < lines.end; index++) {
        const field_line *line = strip->field.lines[index];
        for (int32_t i = 0; line && i < line->group_count; i++)
            add_columns(strip, set, line->groups[i].index, line->groups[i].present);
    }
}

static void add_awake(tiled_strip *strip, tile_set *set, row_range lines)
{
    const tile_set *awake = wake_collected(&strip->wakes);
    const int64_t end = set_find(awake, set_key(lines.end, 0));
    for (int64_t i = set_find(awake, set_key(lines.first, 0)); i < end; i++)
        add_columns(strip, set, set_group(awake->entries[i]), awake->entries[i].tiles);
}

static uint32_t tiles_in(const tile_set *set, int64_t key)
{
    const int64_t at = set_find(set, key);
    return at < set->count && set->entries[at].key == key ? set->entries[at].tiles : 0;
}

// Returns whether one of them is alive.
static bool write_rows(const tile_field *field, row_range rows, int32_t col, uint64_t *words)
{
    uint64_t alive = 0;
    for (int64_t row = rows.first; row < rows.end; row++)
        alive |= *words++ = rows_get_word(field, row, col);
    return alive;
}

static void export_plain(const tile_field *field, row_range rows, strip_edge *edge)
{
    const int64_t words = edge_plain_words(field->cols);
    const int64_t count = range_count(rows_live(field, rows)) ? range_count(rows) : 0;
    *edge = (strip_edge){count ? EDGE_PLAIN : EDGE_DEAD, EDGE_SPARSE, count * words};
    for (int64_t i = 0; i < count; i++)
        rows_get(field, rows.first + i, (uint8_t *)(edge->words + i * words));
}

// A whole edge has every column with life, and doesn't tell which are active.
static void export_sparse(tiled_strip *strip, row_range rows, edge_memory *sent, edge_box *box)
{
    const int64_t count = range_count(rows);
    const bool whole = strip->stale || sent->rows != count;
    const row_range lines = field_lines_of(&strip->field, rows);
    tile_set *active = &strip->columns;
    active->count = 0;
    if (whole) {
        add_present(strip, &sent->touched, lines);
    } else {
        add_awake(strip, active, lines);
        add_awake(strip, &sent->touched, lines);
    }

    int64_t columns = 0;
    for (int64_t i = 0; i < sent->touched.count; i++)
        columns += __builtin_popcount(sent->touched.entries[i].tiles);
    if (!edge_make_room(box, sparse_halo_words(count, columns))) {
        strip->out_of_memory = true;
        sent->touched.count = 0;
    }

    uint64_t *next = box->edge->words;
    *next++ = whole;
    for (int64_t i = 0; i < sent->touched.count; i++) {
        const set_entry entry = sent->touched.entries[i];
        const uint32_t active_tiles = tiles_in(active, entry.key);
        for (uint32_t left = entry.tiles; left; left &= left - 1) {
            const int x = __builtin_ctz(left);
            const int32_t col = set_group(entry) * GROUP_TILES + x;
            if (!write_rows(&strip->field, rows, col, next + 1) && whole) continue;
            *next = col | (active_tiles >> x & 1 ? active_flag : 0);
            next += 1 + count;
        }
    }
    *box->edge = (strip_edge){EDGE_SPARSE, EDGE_SPARSE, next - box->edge->words};
}

void sparse_halo_export(tiled_strip *strip, int side, int64_t count, edge_box *box)
{
    const row_range rows = tiled_rows_at(strip, side, count);
    edge_memory *sent = &strip->sent[side];
    const bool sparse = box->wanted == EDGE_SPARSE;
    if (sparse)
        export_sparse(strip, rows, sent, box);
    else
        export_plain(&strip->field, rows, box->edge);
    sent->touched.count = 0;
    sent->rows = sparse ? count : 0;
}

static void import_columns(tiled_strip *strip, row_range ghosts, const strip_edge *halo)
{
    for (const uint64_t *next = halo->words + 1; next < halo->words + halo->count;) {
        const int32_t col = (int32_t)*next;
        if (*next++ & active_flag)
            add_columns(strip, &strip->columns, col / GROUP_TILES,
                        UINT32_C(1) << col % GROUP_TILES);
        for (int64_t row = ghosts.first; row < ghosts.end; row++)
            rows_set_word(&strip->field, row, col, *next++);
    }
}

void sparse_halo_import(tiled_strip *strip, int side, int64_t count, const strip_edge *halo)
{
    assert(halo->kind < EDGE_STRIDED);
    tile_field *field = &strip->field;
    const row_range ghosts = tiled_rows_at(strip, side, -count);
    const bool whole = halo->kind != EDGE_SPARSE || halo->words[0];
    strip->columns.count = 0;
    if (whole && halo->kind != EDGE_PLAIN)
        rows_clear(field, tiled_rows_at(strip, side, -strip->base.spec->depth));
    if (halo->kind == EDGE_SPARSE) import_columns(strip, ghosts, halo);
    for (int64_t i = 0; halo->kind == EDGE_PLAIN && i < count; i++)
        rows_set(field, ghosts.first + i,
                 (const uint8_t *)(halo->words + i * edge_plain_words(field->cols)));

    // Any ghost cell of a whole halo may be active. That matters to cells within a margin of it,
    // unless there is no life within a margin of those.
    const int64_t reach = whole ? 2 * TILE_MARGIN : TILE_MARGIN;
    const row_range lines =
        field_lines_of(field, range_hull(ghosts, tiled_rows_at(strip, side, reach)));
    if (whole) wake_lines(&strip->wakes, lines);
    for (int64_t line = lines.first; line < lines.end; line++)
        for (int64_t i = 0; i < strip->columns.count; i++) {
            const set_entry entry = strip->columns.entries[i];
            wake_near(&strip->wakes, line, set_group(entry),
                      (uint64_t[]){0, (uint64_t)entry.tiles << 1, 0});
        }
}
