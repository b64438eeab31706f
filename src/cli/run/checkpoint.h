// Which checkpoint a run may go on from or replace, and writing the next one.
#pragma once

#include "cli/run/state.h"
#include "io/checkpoint.h"

// Sets `resumed`, and if so opens the file. Refuses a checkpoint that this run must not replace.
bool run_checkpoint_find(life_run *run, checkpoint_file *file, halolife_error *error);

// While the board has the origin's cells. Refuses to resume a file that doesn't descend from them.
bool run_checkpoint_note_origin(life_run *run, const checkpoint_file *file, halolife_error *error);

// As checkpoint_load.
bool run_checkpoint_load(life_run *run, const checkpoint_file *file, halolife_error *error);

bool run_checkpoint_write(life_run *run, halolife_error *error);
