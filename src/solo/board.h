// What all ways to make a board of one process share.
#pragma once

#include "solo/state.h"

// Refuses a boundary that has no meaning.
bool solo_read_config(const halolife_solo_config *config, input_request *request,
                      halolife_error *error);

// A board that stores no cell. `request` is as for solo_engine_create.
halolife_solo *solo_create(const life_metadata *metadata, board_request request,
                           halolife_error *error);

// Returns the board if it has been `filled` and has had the memory for that. Else destroys it.
halolife_solo *solo_finish(halolife_solo *board, bool filled, halolife_error *error);
