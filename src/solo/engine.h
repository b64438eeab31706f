// The engine of a board of one process: a life_board on RANKS_SOLO that owns its plan.
#pragma once

#include "formats/metadata.h"
#include "life/board.h"

// It stores no cell. `request` has only what is known of the start and the run: the threads or 0,
// the pattern's tiles, the generations, and the other bytes.
life_board *solo_engine_create(const life_metadata *metadata, board_request request,
                               halolife_error *error);
void solo_engine_destroy(life_board *engine); // takes NULL
