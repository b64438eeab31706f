// The part of resolving a system that is about time: its tick, its steps, and what FMUs are told.
#pragma once

#include "cosim/system.h"

// The assets and their files must be in place.
bool timing_resolve(cosim_system *system, halolife_error *error);

// A span from 0 up in ticks, rounded down or up, and no more than the clock can take.
int64_t timing_ticks(const cosim_system *system, duration_fraction span, bool up);
