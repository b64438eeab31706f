// The tiles around a tile, from which a kernel gathers its window.
#pragma once

#include "life/backends/tiled/strip.h"

// near[x + 1] gets the three tiles of column x of a group, wherever one of `tiles` is beside it.
void near_find(const tile_field *field, int64_t line, int32_t index, uint32_t tiles,
               const tile_cells *near[GROUP_TILES + 2][3]);

// Adds what lies across the seam of a torus, and says whether the rows it added to have life.
// `board_end` is where the board ends in the window.
bool near_wrap(const tiled_strip *strip, int64_t line, int32_t col, int64_t board_end,
               tile_window *window);
