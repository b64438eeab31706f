// The part of a plan that is about devices.
#pragma once

#include "life/band.h"

// Collective. Gives each rank that asks for one its device and that back end. If some rank has
// none, all fail, but the board can still be planned: a stand-in takes the device's place.
bool plan_device_take(life_board *board, const board_request *request, MPI_Comm node,
                      halolife_error *error);

// For a rank with a device, once the board has its traits. `what` is for a refusal.
bool plan_device_fit(life_board *board, int64_t rows, const char *what, halolife_error *error);
int64_t plan_device_most_rows(const life_board *board);
