// Takes the FMUs from nothing to their samples at the start, with values passed through the
// connections; and ends them.
#pragma once

#include "cosim/crew.h"

// Collective, after crew_unpack. `unsettled` gets an output that is in a loop for which no initial
// values were found, or NULL. initialise_undo must follow either way.
bool initialise_all(cosim_crew *crew, const cosim_variable **unsettled, halolife_error *error);

// Collective. Terminates and frees the instances.
bool initialise_undo(cosim_crew *crew, halolife_error *error);
