// The part of resolving a system that is about variables. Its assets and FMUs must be in place.
#pragma once

#include "cosim/system.h"

// Fills in the start values, the connections and what is recorded.
bool variables_resolve(cosim_system *system, halolife_error *error);
