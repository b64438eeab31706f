// One epoch: all strips advance from one generation to another, with no barrier in between.
#pragma once

#include "life/band.h"

// Collective, so that the ranks start together. Gets the threads and their strips ready. Fails if
// OpenMP won't give each strip its own thread, without which they deadlock, or if a device has
// failed.
bool epoch_prepare(life_board *board, halolife_error *error);

// As board_check, but a failure then stays with the board on all ranks. The lost cells may have
// reached any of them in halos, and a move may replace the strip that knows of the loss.
bool epoch_check(life_board *board, halolife_error *error);

// Collective. `ended` gets the wall time at which this rank's strips were done.
bool epoch_run(life_board *board, const board_epoch *epoch, double *ended, halolife_error *error);
