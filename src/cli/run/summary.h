// What ran, how fast, and where the time went: for people, or as JSON.
#pragma once

#include "cli/run/state.h"

bool run_summary_print(const life_run *run, halolife_error *error);
