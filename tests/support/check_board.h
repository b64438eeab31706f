// The engine on one rank against a stepper of the tests' own.
#pragma once

#include "life/board.h"

int64_t pick(unsigned *seed, int64_t low, int64_t high);

// Several epochs, with new cells before some of them and a census in each. `prepare` may be NULL.
void check_board(board_request config, int64_t generations, unsigned seed,
                 void (*prepare)(life_board *board));
