// The part of resolving a system that is about connections. Its ticks and starts must be in place.
#pragma once

#include "cosim/system.h"

bool connections_resolve(cosim_system *system, halolife_error *error);
