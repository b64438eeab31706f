// Which checkpoint a run may go on from or replace, and writing the next one.
#pragma once

#include "cli/run/state.h"

// Sets `resumed`, and if so the header. Refuses a checkpoint that this run must not replace.
bool run_checkpoint_find(life_run *run, snapshot_header *header, halolife_error *error);

// For a dry run: the checks of run_checkpoint_load that need no board.
bool run_checkpoint_foresee(const life_run *run, const snapshot_header *header,
                            halolife_error *error);

// Replaces the origin's cells by the checkpoint's, if it descends from them.
bool run_checkpoint_load(life_run *run, const snapshot_header *header, halolife_error *error);

bool run_checkpoint_write(life_run *run, halolife_error *error);
