// From the options to a board that is ready to advance.
#pragma once

#include "cli/run/state.h"

// Makes the board and puts on it the soup, the input or the checkpoint. A dry run gets only
// the plan.
bool run_start(life_run *run, halolife_error *error);
