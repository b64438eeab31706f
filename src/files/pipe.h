// Standard input and pipes, as shells and MPI's launchers hand them to a rank.
#pragma once

#include "base/error.h"

// Whether the path is "-", or anything else that can be read only once or only by this process.
bool pipe_is_meant(const char *path);
bool pipe_is_standard_input(const char *path);

// The path as messages show it.
const char *pipe_name(const char *path);

// Returns a descriptor, or -1. It doesn't wait for a writer, so poll it before each read.
int pipe_open(const char *path, halolife_error *error);

// The other ranks call this while rank 0 reads standard input. Under srun it starts a thread, and
// refuses if MPI's thread level forbids that.
bool pipe_discard_standard_input(halolife_error *error);
