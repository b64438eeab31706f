// Where on a large board --verify looks.
#pragma once

#include "analysis/verify/patch.h"

// A patch and all that is within `reach` of it, as far as the board goes.
board_patch windows_around(const board_plan *plan, board_patch patch, int64_t reach);

int64_t windows_most(const life_board *board);

// Collective. Places windows at each strip's top seam, on live cells, at the corners, at the back
// ends' seams, and anywhere; others at each generation. Returns how many, or -1 without memory.
int64_t windows_place(const life_board *board, board_patch *windows);
