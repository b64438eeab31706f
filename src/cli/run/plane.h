// How long a finite board can stand in for the infinite plane.
#pragma once

#include "cli/run/state.h"

// Collective. How many more generations life surely stays on the board, or INT64_MAX.
bool run_plane_room(const life_run *run, int64_t *generations, halolife_error *error);

// Collective. Moves `safe_generation` on, once the run has got there. If it stays, the pattern
// has reached the limit of a board's side.
bool run_plane_extend(life_run *run, halolife_error *error);
bool run_plane_refuse(const life_run *run, halolife_error *error); // says so; always false

// Whether the digest of a board with so many live cells costs little beside the run.
bool run_plane_has_digest(const life_metadata *metadata, int64_t population);
