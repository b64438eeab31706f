// The part of resolving a system that is about "record". Its starts must be in place.
#pragma once

#include "cosim/system.h"

bool recorded_resolve(cosim_system *system, halolife_error *error);
