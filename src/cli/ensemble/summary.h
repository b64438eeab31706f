// What `halolife ensemble` prints at its end, or for a dry run.
#pragma once

#include "cli/ensemble/state.h"

// Collective.
void ensemble_summary_print(const ensemble_run *run);
