// The infinite plane, on a board of one process that doesn't know how far it will be advanced.
#pragma once

#include "solo/state.h"

// Moves the pattern to a new engine, with the margins that `halolife run` would give it for so many
// generations, and raises the safe generation. A failure leaves the board as it was.
bool solo_plane_make_room(halolife_solo *board, int64_t generations, halolife_error *error);
