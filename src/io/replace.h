// Replacing a file so that a crash or a full disk leaves either the old one or the new one, whole.
#pragma once

#include "base/error.h"

// Collective. Refuses a path that could not be replaced. Leaves no file behind.
bool replace_check(MPI_Comm comm, const char *path, halolife_error *error);
