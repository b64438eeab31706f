#include "life/backends/tiled/field.h"

#include "base/os/pages.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { MALLOC_BYTES = 16 }; // that each block takes besides its own

const tile_cells field_dead_tile;

static size_t table_bytes(const tile_field *field)
{
    return (field->line_count + (size_t)2) * sizeof *field->lines;
}

bool field_init(tile_field *field, row_range rows, int64_t cols, field_budget *budget)
{
    *field = (tile_field){.rows = rows,
                          .cols = cols,
                          .tile_cols = (int32_t)divide_up(cols, TILE_SIDE),
                          .line_count = (int32_t)divide_up(range_count(rows), TILE_SIDE),
                          .first_col = INT32_MAX,
                          .budget = budget};
    field_line **table = pages_map_sparse(table_bytes(field));
    if (table) field->lines = table + 1;
    return table;
}

static size_t head_bytes(int64_t groups)
{
    return sizeof(field_line) + groups * sizeof(field_group);
}

double field_line_bytes(int64_t cols)
{
    const int64_t tiles = divide_up(cols, TILE_SIDE);
    return (double)(sizeof(field_line *) + head_bytes(divide_up(tiles, GROUP_TILES)) +
                    tiles * sizeof(field_tile) + (size_t)2 * MALLOC_BYTES);
}

// As realloc, within the budget. `had` is 0 for no block, and `bytes` 0 frees it.
static void *resize(tile_field *field, void *block, size_t had, size_t bytes)
{
    const int64_t more =
        (int64_t)(bytes ? bytes + MALLOC_BYTES : 0) - (int64_t)(had ? had + MALLOC_BYTES : 0);
    const int64_t left =
        atomic_fetch_sub_explicit(field->budget, more, memory_order_relaxed) - more;
    if (bytes == 0) {
        free(block);
        return NULL;
    }
    const bool allowed = more <= 0 || left >= 0;
    void *resized = allowed ? realloc(block, bytes) : NULL;
    if (!resized) field->loss = allowed ? FIELD_OUT_OF_MEMORY : FIELD_OVER_BUDGET;
    return resized;
}

static void free_line(tile_field *field, int64_t index)
{
    field_line *line = field->lines[index];
    if (!line) return;
    resize(field, line->tiles, line->tile_room * sizeof(field_tile), 0);
    resize(field, line, head_bytes(line->group_room), 0);
    field->lines[index] = NULL;
}

void field_free(tile_field *field)
{
    if (!field->lines) return;
    for (int64_t line = field->used_lines.first; line < field->used_lines.end; line++)
        free_line(field, line);
    pages_unmap(field->lines - 1, table_bytes(field));
}

row_range field_lines_of(const tile_field *field, row_range rows)
{
    rows = range_overlap(rows, field->rows);
    if (!range_count(rows)) return (row_range){0, 0};
    return (row_range){(rows.first - field->rows.first) / TILE_SIDE,
                       divide_up(rows.end - field->rows.first, TILE_SIDE)};
}

int64_t field_drop(tile_field *field, row_range rows)
{
    const row_range inner = {rows.first + TILE_SIDE - 1, rows.end - TILE_SIDE + 1};
    const row_range lines = range_overlap(field_lines_of(field, inner), field->used_lines);
    int64_t tiles = 0;
    for (int64_t line = lines.first; line < lines.end; line++) {
        if (field->lines[line]) tiles += field->lines[line]->tile_room;
        free_line(field, line);
    }
    return tiles * (int64_t)sizeof(field_tile);
}

// With room to grow, but never for more than a full line.
static bool fit_tiles(tile_field *field, field_line *line, int32_t count)
{
    const int32_t room = (int32_t)min64(count + count / 4 + 2, field->tile_cols);
    field_tile *tiles =
        resize(field, line->tiles, line->tile_room * sizeof *tiles, room * sizeof *tiles);
    if (!tiles) return false;
    line->tiles = tiles;
    line->tile_room = room;
    return true;
}

static field_line *fit_groups(tile_field *field, field_line *line)
{
    const int32_t count = line ? line->group_count + 1 : 1;
    const int32_t room =
        (int32_t)min64(count + count / 4, divide_up(field->tile_cols, GROUP_TILES));
    field_line *resized =
        resize(field, line, line ? head_bytes(line->group_room) : 0, head_bytes(room));
    if (!resized) return NULL;
    if (!line) *resized = (field_line){0};
    resized->group_room = room;
    return resized;
}

static void note_use(tile_field *field, int64_t line, int32_t col)
{
    field->used_lines = range_hull(field->used_lines, (row_range){line, line + 1});
    field->first_col = (int32_t)min64(field->first_col, col);
    field->last_col = (int32_t)max64(field->last_col, col);
}

field_tile *field_add(tile_field *field, int64_t index, int32_t col)
{
    assert(index >= 0 && index < field->line_count && col >= 0 && col < field->tile_cols);
    if (field->loss) return NULL;
    note_use(field, index, col);
    field_line *line = field->lines[index];
    const int32_t at = line ? field_seek_group(line, col / GROUP_TILES) : 0;
    const bool has_group = field_find_group(line, col / GROUP_TILES);
    if (!has_group && (!line || line->group_count == line->group_room)) {
        line = fit_groups(field, line);
        if (!line) return NULL;
        field->lines[index] = line;
    }
    if (line->tile_count == line->tile_room && !fit_tiles(field, line, line->tile_count + 1)) {
        if (line->tile_count == 0) free_line(field, index);
        return NULL;
    }
    field_group *group = &line->groups[at];
    if (!has_group) {
        memmove(group + 1, group, (line->group_count++ - at) * sizeof *group);
        *group = (field_group){col / GROUP_TILES};
    }
    assert(!(group->present >> col % GROUP_TILES & 1));
    group->present |= UINT32_C(1) << col % GROUP_TILES;
    group->slot[col % GROUP_TILES] = line->tile_count;
    field_tile *tile = &line->tiles[line->tile_count++];
    *tile = (field_tile){.col = col};
    return tile;
}

void field_remove(tile_field *field, int64_t index, int32_t col)
{
    field_line *line = field->lines[index];
    if (--line->tile_count == 0) {
        free_line(field, index);
        row_range *used = &field->used_lines;
        while (used->first < used->end && !field->lines[used->first]) used->first++;
        while (used->first < used->end && !field->lines[used->end - 1]) used->end--;
        return;
    }
    // The last tile fills the gap.
    field_group *group = field_find_group(line, col / GROUP_TILES);
    const uint32_t gap = group->slot[col % GROUP_TILES];
    const int32_t moved = line->tiles[line->tile_count].col;
    if (moved != col) line->tiles[gap] = line->tiles[line->tile_count];
    field_find_group(line, moved / GROUP_TILES)->slot[moved % GROUP_TILES] = gap;

    group->present &= ~(UINT32_C(1) << col % GROUP_TILES);
    if (!group->present)
        memmove(group, group + 1, (--line->group_count - (group - line->groups)) * sizeof *group);
    if (line->tile_room > 2 * line->tile_count + 4) fit_tiles(field, line, line->tile_count);
}
