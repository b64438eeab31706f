#include "life/backends/tiled/near.h"

static const tile_cells *cells_at(const tile_field *field, int64_t line, int32_t col)
{
    const field_tile *tile = col >= 0 ? field_find(field, line, col) : NULL;
    return tile ? &tile->cells : &field_dead_tile;
}

void near_find(const tile_field *field, int64_t line, int32_t index, uint32_t tiles,
               const tile_cells *near[GROUP_TILES + 2][3])
{
    for (int y = 0; y < 3; y++) {
        field_line *there = field->lines[line + y - 1];
        const field_group *group = field_find_group(there, index);
        const uint32_t present = group ? group->present : 0;
        for (uint32_t left = tiles | tiles << 1 | tiles >> 1; left; left &= left - 1) {
            const int x = __builtin_ctz(left);
            near[x + 1][y] =
                present >> x & 1 ? &there->tiles[group->slot[x]].cells : &field_dead_tile;
        }
        if (tiles & 1) near[0][y] = cells_at(field, line + y - 1, index * GROUP_TILES - 1);
        if (tiles >> (GROUP_TILES - 1))
            near[GROUP_TILES + 1][y] = cells_at(field, line + y - 1, (index + 1) * GROUP_TILES);
    }
}

static bool gather_at(const tiled_strip *strip, int64_t line, int32_t col, tile_window *window)
{
    const tile_cells *around[9];
    for (int i = 0; i < 9; i++)
        around[i] = cells_at(&strip->field, line + i % 3 - 1, col + i / 3 - 1);
    return strip->base.spec->kernel->gather(window, around);
}

bool near_wrap(const tiled_strip *strip, int64_t line, int32_t col, int64_t board_end,
               tile_window *window)
{
    const tile_field *field = &strip->field;
    const uint64_t margin = ~(UINT64_MAX >> TILE_MARGIN);
    const int32_t last = field->tile_cols - 1;
    const int64_t last_width = field->cols - (int64_t)last * TILE_SIDE;
    tile_window other;
    uint64_t alive = 0;
    if (col == 0 && gather_at(strip, line, last, &other))
        for (int y = 0; y < TILE_WINDOW; y++)
            alive |= window->rows[y] |= other.rows[y] << last_width & margin;
    if (board_end < TILE_WINDOW && gather_at(strip, line, 0, &other))
        for (int y = 0; y < TILE_WINDOW; y++)
            alive |= window->rows[y] |= (other.rows[y] << TILE_MARGIN & margin) >> board_end;
    return alive;
}
