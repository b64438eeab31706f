// The keys of a scenario file.
#pragma once

#include "cosim/scenario.h"

// Fills in the scenario from its `root`.
bool keys_take(cosim_scenario *scenario, halolife_error *error);
