// Fitting --region to the board.
#pragma once

#include "cli/run/state.h"

// Sets `region`. A bounded board cuts it down, and refuses one that has none of its cells.
bool run_region_fit(life_run *run, halolife_error *error);

// Warns if it was cut down, or if it lies where life on the plane can't get to.
void run_region_warn(const life_run *run);
