// What the public functions make of a halolife_ensemble_control, which may be NULL.
#pragma once

#include "base/error.h"

#include <halolife/ensemble.h>

// The threads for so many pieces of work, or 0 if the number is wrong.
int control_threads(const halolife_ensemble_control *control, int64_t pieces,
                    halolife_error *error);

// Refuses a team that would take more memory than the process has.
bool control_check_memory(int threads, double bytes, halolife_error *error);

// False once the caller has asked to stop.
bool control_go_on(const halolife_ensemble_control *control, halolife_error *error);
