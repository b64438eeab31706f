// Advancing a board while checking it against the cell-by-cell reference.
#pragma once

#include "life/board.h"

// Whether a run of this many generations is cheap enough to check every cell.
bool verify_covers_board(const board_facts *facts, int64_t generations);

// The memory that rank 0 then needs for it. Windows need next to none.
double verify_bytes(const board_facts *facts, int64_t generations);

// Collective. board_advance, with a check of the whole board or else of windows at the corners, at
// the seams and at random places. The check's own time isn't part of board_time_spent.
bool verify_advance(life_board *board, const board_leg *leg, bool whole_board,
                    halolife_error *error);
