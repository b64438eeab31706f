// Computing the soups that the store lacks. Both functions are collective.
#pragma once

#include "cli/ensemble/state.h"

// Looks through the checkpoint that is resumed, and fills in `first_missing` and what is earlier.
void ensemble_survey_store(ensemble_run *run);

// Fills in `totals`. A signal ends it early.
bool ensemble_compute(ensemble_run *run, halolife_error *error);
