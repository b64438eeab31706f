// The part of a board's plan that is about tiles.
#pragma once

#include "life/band.h"

// What this rank needs for them, beyond the `bytes` that its spec and traits come to.
double plan_tiles_bytes(const life_board *board, const board_request *request, double bytes);

// Whether a board that is too large for the wavefront may run in tiles alone. The same in all
// ranks.
bool plan_tiles_suffice(const life_board *board, const board_request *request);

// Whether it is not worth a bit for every cell that strips could change to the wavefront.
bool plan_tiles_are_best(const life_board *board, const board_request *request);

// Adds to a refusal for want of memory, if the board is beyond the limit of tiles alone.
void plan_tiles_explain(const life_board *board, const board_request *request,
                        halolife_error *error);

// What a band of so many bytes maps besides. While a strip changes form, it has addresses for both.
double plan_tiles_addresses(const backend_spec *spec, double bytes);
