// Putting the cells that a reader finds on this rank's band.
#pragma once

#include "formats/arrange.h"
#include "life/board.h"

// Reads the file again with `pass`, whose sink is filled in here, unless the band has no live
// cells. Refuses a file that differs from the one that rank 0 surveyed.
bool load_band(const char *path, pattern_pass pass, const pattern_facts *surveyed,
               const arrangement *layout, life_board *board, halolife_error *error);
