// Which tiles the next pass computes.
//
// Where no cell of a window differs from two generations ago, the tile is the same after any even
// number of generations up to 8. So an even pass needs only the tiles in whose windows a cell
// was active. Those are awake.
#pragma once

#include "life/backends/tiled/field.h"

typedef struct {
    const tile_field *field;
    bool torus;
    // Wakes from the line below, from the same and from the one above each come in order. The
    // fourth has those that wake_collect has put together.
    tile_set sets[4], spare;
    bool out_of_memory;
} tile_wakes;

void wake_free(tile_wakes *wakes);

// active[y] is for line + y - 1. Its bit x + 1 wakes tile x of the group, from -1 to GROUP_TILES.
// Calls should go line by line, and from the left.
void wake_near(tile_wakes *wakes, int64_t line, int32_t group, const uint64_t active[3]);

// Where it isn't known what is active: wakes the tiles of these lines, and all their neighbours.
void wake_lines(tile_wakes *wakes, row_range lines);

// All that are awake. The set lasts until the next call.
const tile_set *wake_collect(tile_wakes *wakes);

// Likewise, and they are awake no more.
const tile_set *wake_take(tile_wakes *wakes);

// Those that were awake at the last wake_collect.
static inline const tile_set *wake_collected(const tile_wakes *wakes)
{
    return &wakes->sets[3];
}
