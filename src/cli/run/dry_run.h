// The plan that --dry-run prints: for people, or as JSON.
#pragma once

#include "cli/run/state.h"

bool run_dry_print(const life_run *run, halolife_error *error);
