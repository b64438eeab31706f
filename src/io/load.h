// Putting the cells that a reader finds on this rank's band.
#pragma once

#include "formats/arrange.h"

// One pass over the file, unless the band has no live cells. `pass` says all but where they go.
// Refuses a file that isn't the one surveyed.
bool load_band(const char *path, pattern_pass pass, const pattern_facts *surveyed,
               const arrangement *layout, life_board *board, halolife_error *error);
