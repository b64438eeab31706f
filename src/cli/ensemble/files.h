// The files of an ensemble. All functions are collective.
#pragma once

#include "cli/ensemble/state.h"

// Refuses paths that can't be written, and finds the checkpoint. A real run takes its locks.
bool ensemble_files_check(ensemble_run *run, halolife_error *error);
bool ensemble_files_check_room(const ensemble_run *run, halolife_error *error);

bool ensemble_files_open_store(ensemble_run *run, halolife_error *error);
bool ensemble_files_write_tables(ensemble_run *run, halolife_error *error);
