// Whether the ranks' setups fit the memory of their nodes and devices, and what room is left.
#pragma once

#include "life/plan/setup.h"

// Fills in the plan's peers, its misfit, and all its figures of memory. `setups` has one for each
// entry of the facts. False if memory runs out.
bool fit_job(const plan_candidate *candidate, const rank_setup *setups, board_plan *plan);

// The addresses that a band of so many bytes maps besides, and never uses all at once.
double fit_more_addresses(const backend_spec *spec, const backend_traits *traits, double bytes);
