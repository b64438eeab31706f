// The engine on one rank against a stepper of the tests' own.
#pragma once

#include "life/board.h"

#include <halolife/life.h>

int64_t pick(unsigned *seed, int64_t low, int64_t high);

// A Life-like rule, or a lopsided one that looks at few cells. Half of those for a torus have B0.
// Each lopsided rule takes a long search, so only the slow tests draw from more than eight.
life_rule pick_rule(unsigned *seed, bool torus);

// A board on one rank, for halolife_board_destroy.
life_board *make_board(board_request request);

// Several epochs, with new cells before some of them, and with populations counted in each.
void check_board(board_request config, int64_t generations, unsigned seed);
