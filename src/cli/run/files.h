// The files that a run names: checking them before it starts, and writing its board to them.
#pragma once

#include "cli/run/state.h"

typedef bool run_writer(life_run *run, halolife_error *error);

// Refuses what can't be written, a file that is named for two purposes, and one that another run
// has locked. Locks the others until run_files_release. A dry run leaves all locks alone.
bool run_files_check(life_run *run, halolife_error *error);
void run_files_release(life_run *run);

// Calls a writer as the I/O region, and counts its time as output.
bool run_files_write(life_run *run, run_writer *writer, halolife_error *error);

bool run_files_write_outputs(life_run *run, halolife_error *error);
