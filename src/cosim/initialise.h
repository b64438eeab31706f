// Takes the FMUs from nothing to their samples at time 0, with values passed through the
// connections.
#pragma once

#include "cosim/crew.h"

// Collective. `unsettled` gets an output that is in a loop for which no initial values were found,
// or NULL. crew_end_instances must follow either way.
bool initialise_all(cosim_crew *crew, const cosim_variable **unsettled, halolife_error *error);
