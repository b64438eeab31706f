// Checking that a node has enough memory for all of its ranks.
#pragma once

#include "base/os/memory.h"

#include <mpi.h>

// Collective over the ranks of a node, but each gets its own result from memory_fits. The threads
// are an OpenMP team, unless the purpose says that they are assets.
bool memory_check(MPI_Comm node, double bytes, int threads, memory_purpose purpose,
                  halolife_error *error);
