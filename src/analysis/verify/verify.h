// Advancing a board while checking it against the cell-by-cell reference.
#pragma once

#include "life/board.h"

typedef struct {
    int64_t most_alive; // the whole board is checked while it has no more live cells than this
    bool used_windows;  // in some stage so far
} verify_scope;

// For a run of this many generations.
verify_scope verify_begin(const board_plan *plan, int64_t generations);

// The memory that rank 0 needs to check the whole board. Windows need next to none.
double verify_bytes(const board_plan *plan);

// Collective. board_advance, with a check of the whole board or else of windows at the corners, at
// the seams and at random places. The check's own time isn't part of board_time_spent.
bool verify_advance(life_board *board, const board_epoch *epoch, verify_scope *scope,
                    halolife_error *error);
