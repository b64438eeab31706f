// Finding that the whole board repeats, and its least period.
//
// The board is compared with a copy of itself, which is renewed each time that the run has doubled
// in length. That finds any period in time, and the same one in the same generation on any engine.
// All functions that take an error are collective.
#pragma once

#include "life/board.h"

typedef struct period_search period_search;

// The most memory for a band of so many rows.
double period_bytes(int64_t rows, int64_t cols);

// Copies are due at generations that are counted from `origin`. NULL if it fails.
period_search *period_create(life_board *board, int64_t origin, halolife_error *error);
void period_destroy(period_search *search); // takes NULL

// The generations that the board may advance before period_check.
int64_t period_until_due(const period_search *search);
bool period_check(period_search *search, halolife_error *error);

// The period is 0 until it is known, which can be some time after the board has repeated.
bool period_has_repeated(const period_search *search);
int64_t period_found(const period_search *search);

// Advances a board beyond the end of its run, to find a short period
// that began after the last copy, or to narrow down one that was found late.
bool period_look_ahead(period_search *search, halolife_error *error);
