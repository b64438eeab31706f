// A run advances in epochs, within which no strip waits for more than its neighbours and the clock.
// Only between epochs is the whole board at one generation, so that is where files are written and
// signals are answered. Epochs are sized by wall time to keep both prompt.
#pragma once

#include "cli/run/state.h"

// Advances to the last generation, or until a signal comes or a record stops the run.
bool run_epochs(life_run *run, halolife_error *error);
