// Loads and initialises the FMUs, with start values passed through the connections, and ends them.
#pragma once

#include "cosim/instances.h"

// Collective, after instances_unpack. `unconverged` gets an output in a loop whose initial values
// didn't converge, or NULL. initialise_end must follow either way.
bool initialise_all(cosim_instances *local, const cosim_variable **unconverged,
                    halolife_error *error);

// Collective. Terminates and frees the instances.
bool initialise_end(cosim_instances *local, halolife_error *error);
