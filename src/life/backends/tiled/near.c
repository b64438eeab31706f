#include "life/backends/tiled/near.h"

static const tile_cells *cells_at(const tile_field *field, int64_t line, int32_t col)
{
    const field_tile *tile = col >= 0 ? field_find(field, line, col) : NULL;
    return tile ? &tile->cells : &field_dead_tile;
}

void near_find(const tile_field *field, int64_t line, int32_t index, uint32_t tiles,
               const tile_cells *near[GROUP_TILES + 2][3])
{
    static const field_group no_group;
    const field_group *groups[3];
    const field_tile *stored[3];
    for (int y = 0; y < 3; y++) {
        field_line *there = field->lines[line + y - 1];
        const field_group *group = field_find_group(there, index);
        groups[y] = group ? group : &no_group;
        stored[y] = group ? there->tiles : NULL;
    }
    for (uint32_t left = tiles | tiles << 1 | tiles >> 1; left; left &= left - 1) {
        const int x = __builtin_ctz(left);
        for (int y = 0; y < 3; y++) {
            // Which tiles there are is hard to predict, so this has no branch.
            const uintptr_t both[] = {(uintptr_t)&field_dead_tile,
                                      (uintptr_t)stored[y] +
                                          groups[y]->slot[x] * sizeof(field_tile)};
            near[x + 1][y] = (const tile_cells *)both[groups[y]->present >> x & 1];
        }
    }
    for (int y = 0; y < 3 && tiles & 1; y++)
        near[0][y] = cells_at(field, line + y - 1, index * GROUP_TILES - 1);
    for (int y = 0; y < 3 && tiles >> (GROUP_TILES - 1); y++)
        near[GROUP_TILES + 1][y] = cells_at(field, line + y - 1, (index + 1) * GROUP_TILES);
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
    window->dead_slices = 0;
    if (col == 0 && gather_at(strip, line, last, &other))
        for (int y = 0; y < TILE_WINDOW; y++)
            alive |= window->rows[y] |= other.rows[y] << last_width & margin;
    if (board_end < TILE_WINDOW && gather_at(strip, line, 0, &other))
        for (int y = 0; y < TILE_WINDOW; y++)
            alive |= window->rows[y] |= (other.rows[y] << TILE_MARGIN & margin) >> board_end;
    return alive;
}
