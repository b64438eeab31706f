// The part of resolving a system that is about "values" and --set.
#pragma once

#include "cosim/system.h"

bool starts_resolve(cosim_system *system, halolife_error *error);
