// How long a simulated rank's work takes. halolife-bench says so in HALOLIFE_MODEL, as JSON:
//
//     {"kernel": "avx2", "costs": {"step": 6e-11, ...}, "slow": {"5": 0.5},
//      "jitter": {"share": 0.02, "factor": 5, "seed": 1}}
//
// Each member may be missing. Without costs, SimGrid is left to time the work on this machine.
#pragma once

#include "smpi/costs.h"

#include <halolife/error.h>
#include <stdbool.h>

// False if the costs are those of another kernel.
bool model_open(const char *kernel, halolife_error *error);

// Decides whether jitter strikes the sweep that now begins, or ends that sweep.
void model_begin_sweep(void);
void model_end_sweep(void);

// Work is added between a start and a stop. Its simulated time passes in the stop.
void model_start(void);
void model_add(cost_kind kind, double bytes);
void model_stop(void);
