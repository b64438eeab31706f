// Measures the strips between epochs, and has their rows moved as the policy decides.
// All but balance_destroy are collective.
#pragma once

#include "life/band.h"

// NULL on all ranks if memory runs out.
band_balance *balance_create(const life_board *board, halolife_error *error);
void balance_destroy(band_balance *balance); // takes NULL

// Before each epoch of a board_advance that has `generations` to go, and `later` ones after it. May
// move rows. Returns the epoch's length.
int64_t balance_before_epoch(life_board *board, int64_t generations, int64_t later);
void balance_after_epoch(life_board *board, int64_t generations, double seconds);

// At the end of a board_advance. Puts the bands back, if the plan keeps them.
// True if that took a move.
bool balance_finish(life_board *board);
