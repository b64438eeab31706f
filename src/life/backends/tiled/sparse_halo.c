#include "life/backends/tiled/sparse_halo.h"

#include "life/backends/tiled/rows.h"

#include <assert.h>
#include <string.h>

// A whole brief has every column with life, and doesn't tell what stirs.
static const uint64_t whole_flag = UINT64_C(1) << 32, leaving_flag = UINT64_C(1) << 33;
static const uint64_t stirs_flag = UINT64_C(1) << 32; // of a column

static int64_t bytes_of_brief(int64_t rows, int64_t tile_cols)
{
    // halo_send may add a word.
    return (int64_t)sizeof(uint64_t) * ((rows + 1) * tile_cols + 2);
}

int64_t brief_bytes(int64_t rows, int64_t cols)
{
    return bytes_of_brief(rows, divide_up(cols, TILE_SIDE));
}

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

static void export_plain(const tiled_strip *strip, row_range rows, strip_edge *edge)
{
    edge->rows = range_count(range_overlap(rows, tiled_live_rows(strip))) ? range_count(rows) : 0;
    for (int64_t i = 0; i < edge->rows; i++)
        rows_get(&strip->field, rows.first + i,
                 (uint8_t *)edge->bytes + i * backend_plain_edge_bytes(strip->field.cols));
}

void brief_export(tiled_strip *strip, int side, int64_t count, bool leaving, strip_edge *edge)
{
    const row_range rows = tiled_rows_at(strip, side, count);
    edge->rows = edge->brief_words = 0;
    if (strip->beyond[side] == BEYOND_UNLIKE) export_plain(strip, rows, edge);
    if (strip->beyond[side] != BEYOND_ALIKE) return;

    edge_memory *sent = &strip->sent[side];
    const bool whole = strip->stale || sent->rows != count;
    const row_range lines = field_lines_of(&strip->field, rows);
    tile_set *stirring = &strip->columns;
    stirring->count = 0;
    if (whole) {
        add_present(strip, &sent->touched, lines);
    } else {
        add_awake(strip, stirring, lines);
        add_awake(strip, &sent->touched, lines);
    }

    int64_t columns = 0;
    for (int64_t i = 0; i < sent->touched.count; i++)
        columns += __builtin_popcount(sent->touched.entries[i].tiles);
    if (!backend_grow_edge(edge, bytes_of_brief(count, columns))) {
        strip->out_of_memory = true;
        sent->touched.count = 0;
    }

    uint64_t *head = edge->bytes, *next = head + 1;
    *head = (whole ? whole_flag : 0) | (leaving ? leaving_flag : 0);
    for (int64_t i = 0; i < sent->touched.count; i++) {
        const set_entry entry = sent->touched.entries[i];
        const uint32_t stirs = tiles_in(stirring, entry.key);
        for (uint32_t left = entry.tiles; left; left &= left - 1) {
            const int x = __builtin_ctz(left);
            const int32_t col = set_group(entry) * GROUP_TILES + x;
            if (!write_rows(&strip->field, rows, col, next + 1) && whole) continue;
            *next = col | (stirs >> x & 1 ? stirs_flag : 0);
            next += 1 + count;
            ++*head;
        }
    }
    edge->brief_words = next - head;
    sent->touched.count = 0;
    sent->rows = count;
}

static void import_columns(tiled_strip *strip, row_range ghosts, const uint64_t *head)
{
    const uint64_t *next = head + 1;
    for (uint32_t i = 0; i < (uint32_t)*head; i++) {
        const int32_t col = (int32_t)*next;
        if (*next++ & stirs_flag)
            add_columns(strip, &strip->columns, col / GROUP_TILES,
                        UINT32_C(1) << col % GROUP_TILES);
        for (int64_t row = ghosts.first; row < ghosts.end; row++)
            rows_set_word(&strip->field, row, col, *next++);
    }
}

void brief_import(tiled_strip *strip, int side, int64_t count, strip_edge halo)
{
    if (strip->beyond[side] == BEYOND_BORDER) return;
    tile_field *field = &strip->field;
    const row_range ghosts = tiled_rows_at(strip, side, -count);
    const uint64_t *head = halo.brief_words ? halo.bytes : NULL;
    const bool whole = !head || *head & whole_flag;
    if (!head || *head & leaving_flag) strip->sent[side].rows = 0;

    strip->columns.count = 0;
    if (whole && !halo.rows) rows_clear(field, tiled_rows_at(strip, side, -strip->spec->depth));
    if (head) import_columns(strip, ghosts, head);
    for (int64_t i = 0; i < halo.rows; i++)
        rows_set(field, ghosts.first + i,
                 (const uint8_t *)halo.bytes + i * backend_plain_edge_bytes(field->cols));

    // Any ghost cell of a whole halo may stir. That matters to cells within a margin of it, unless
    // there is no life within a margin of those.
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

void brief_start_anew(tiled_strip *strip)
{
    strip->sent[TOP].rows = strip->sent[BOTTOM].rows = 0;
}

bool brief_to_plain(strip_edge halo, int64_t rows, int64_t cols, uint8_t *plain)
{
    enum { TILE_BYTES = TILE_SIDE / 8 };
    const uint64_t *head = halo.bytes, *next = head + 1;
    assert(*head & whole_flag);
    if ((uint32_t)*head == 0) return false;
    const int64_t pitch = backend_plain_edge_bytes(cols);
    memset(plain, 0, rows * pitch);
    for (uint32_t i = 0; i < (uint32_t)*head; i++) {
        const int64_t first = (int64_t)(uint32_t)*next++ * TILE_BYTES;
        for (int64_t row = 0; row < rows; row++, next++)
            for (int64_t byte = 0; byte < min64(TILE_BYTES, pitch - first); byte++)
                plain[row * pitch + first + byte] = (uint8_t)(*next >> (TILE_SIDE - 8 * byte));
    }
    return true;
}
