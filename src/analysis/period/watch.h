// Finding that the whole board repeats, and its least period.
//
// The board is compared with a copy of itself, which is renewed each time that the run has doubled
// in length. That finds any period in time, and the same one in the same generation on any engine.
// All functions that take an error are collective.
#pragma once

#include "life/board.h"

typedef struct repeat_watch repeat_watch;

// The most memory for a band of so many rows.
double watch_bytes(int64_t rows, int64_t cols);

// Copies are due at generations that are counted from `origin`. NULL if it fails.
repeat_watch *watch_create(life_board *board, int64_t origin, halolife_error *error);
void watch_destroy(repeat_watch *watch); // takes NULL

// The generations that the board may advance before watch_look.
int64_t watch_until_due(const repeat_watch *watch);
bool watch_look(repeat_watch *watch, halolife_error *error);

// The period is 0 until it is known, which can be some time after the board has repeated.
bool watch_has_repeated(const repeat_watch *watch);
int64_t watch_period(const repeat_watch *watch);

// For a board whose run is over, and which this spoils: advances it further, to find a short period
// that began after the last copy, or to narrow down one that was found late.
bool watch_look_ahead(repeat_watch *watch, halolife_error *error);
