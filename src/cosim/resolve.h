// The stages of system_resolve, each in the file of its name. They run in this order, after the
// assets' files have been read, and each needs the results of those before it.
#pragma once

#include "cosim/system.h"

bool timing_resolve(cosim_system *system, halolife_error *error); // the tick, steps and experiments
bool starts_resolve(cosim_system *system, halolife_error *error); // "values" and --set
bool connections_resolve(cosim_system *system, halolife_error *error);
bool recorded_resolve(cosim_system *system, halolife_error *error); // "record" and --record

// Converts a span from 0 up to ticks, rounded down or up, and capped at the clock's limit.
int64_t timing_ticks(const cosim_system *system, duration_fraction span, bool up);
