// Whether the disks have room for what a run writes. The checks are collective.
#pragma once

#include "cli/run/state.h"

// Refuses a run whose snapshots don't fit together, with the second copy while one is replaced.
bool run_disk_check(const life_run *run, halolife_error *error);

// Warns of records that can't fit beside those up to the last generation, and of a checkpoint
// that would be mostly empty space.
void run_disk_warn(const life_run *run);

// Fails if the records of the planned epoch could take the room that the board's files need.
bool run_disk_check_epoch(life_run *run, halolife_error *error);
