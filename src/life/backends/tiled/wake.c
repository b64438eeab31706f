#include "life/backends/tiled/wake.h"

void wake_free(tile_wakes *wakes)
{
    for (int i = 0; i < 4; i++) set_free(&wakes->sets[i]);
    set_free(&wakes->spare);
}

static void add(tile_wakes *wakes, tile_set *set, int64_t line, int32_t group, uint32_t tiles)
{
    if (tiles && !set_add(set, set_key(line, group), tiles)) wakes->out_of_memory = true;
}

static void add_tile(tile_wakes *wakes, tile_set *set, int64_t line, int32_t col)
{
    add(wakes, set, line, col / GROUP_TILES, UINT32_C(1) << col % GROUP_TILES);
}

// The last tile of a torus can be narrower than a margin. So a wake that crosses the seam is for
// the last two, and whatever wakes the last also wakes the first.
static void wake_in_line(tile_wakes *wakes, tile_set *set, int64_t line, int32_t group,
                         uint64_t active)
{
    const int32_t last = wakes->field->tile_cols - 1;
    const int64_t last_bit = last - (int64_t)group * GROUP_TILES + 1;
    if (last_bit <= GROUP_TILES + 1) {
        active &= (UINT64_C(2) << last_bit) - 1;
        if (wakes->torus && active >> last_bit) add_tile(wakes, set, line, 0);
    }
    if (active & 1 && group > 0) add_tile(wakes, set, line, group * GROUP_TILES - 1);
    add(wakes, set, line, group, (uint32_t)(active >> 1));
    add(wakes, set, line, group + 1, (uint32_t)(active >> (GROUP_TILES + 1)));
    if (active & 1 && group == 0 && wakes->torus) {
        add_tile(wakes, set, line, (int32_t)max64(last - 1, 0));
        add_tile(wakes, set, line, last);
    }
}

void wake_near(tile_wakes *wakes, int64_t line, int32_t group, const uint64_t active[3])
{
    for (int y = 0; y < 3; y++)
        if (active[y] && line + y > 0 && line + y <= wakes->field->line_count)
            wake_in_line(wakes, &wakes->sets[y], line + y - 1, group, active[y]);
}

void wake_lines(tile_wakes *wakes, row_range lines)
{
    lines = range_overlap(lines, wakes->field->used_lines);
    for (int64_t index = lines.first; index < lines.end; index++) {
        const field_line *line = wakes->field->lines[index];
        for (int32_t i = 0; line && i < line->group_count; i++) {
            const uint64_t tiles = line->groups[i].present, near = tiles | tiles << 1 | tiles << 2;
            wake_near(wakes, index, line->groups[i].index, (uint64_t[]){near, near, near});
        }
    }
}

static void swap_with_spare(tile_wakes *wakes)
{
    const tile_set set = wakes->sets[3];
    wakes->sets[3] = wakes->spare;
    wakes->spare = set;
}

const tile_set *wake_collect(tile_wakes *wakes)
{
    if (wakes->sets[0].count || wakes->sets[1].count || wakes->sets[2].count) {
        wakes->spare.count = 0;
        if (!set_unite(&wakes->spare, wakes->sets)) wakes->out_of_memory = true;
        swap_with_spare(wakes);
    }
    return wake_collected(wakes);
}

const tile_set *wake_take(tile_wakes *wakes)
{
    wake_collect(wakes);
    swap_with_spare(wakes);
    wakes->sets[3].count = 0;
    return &wakes->spare;
}
