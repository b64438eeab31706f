// What a run records as it goes: stats, frames and the trace. Losing one of them is better than
// losing the board, so a record that fails is dropped, and the run fails only once its board is
// safe.
#pragma once

#include "cli/run/state.h"

// The last stage that can refuse the run, and the first that changes a file.
bool run_records_open(life_run *run, halolife_error *error);
void run_records_close(life_run *run);

// For a dry run: the checks of run_records_open that need no board.
bool run_records_check_dry(const life_run *run, halolife_error *error);

// Has the epoch count the populations for its stats, and shortens it if they would be too many.
void run_records_plan(life_run *run);

// Ends all records, as failed, if those of that epoch could take the room for the board's files.
bool run_records_have_room(life_run *run);

void run_records_add_epoch(life_run *run);
void run_records_add_frame(life_run *run); // if one is due
void run_records_sync(life_run *run);

// Whether a record has failed in a run that has a checkpoint to go on from, or no output to reach.
bool run_records_stop_it(const life_run *run);

// At the end. Fails if a record did, and leaves the stats fit for --resume.
bool run_records_check(const life_run *run, halolife_error *error);
