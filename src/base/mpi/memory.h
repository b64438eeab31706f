// Checking a rank's need of memory together with those of the others on its node.
#pragma once

#include "base/os/memory.h"

#include <mpi.h>

// Collective over the ranks of a node, but with an outcome for each, as memory_fits has it. The
// threads are an OpenMP team, or else the assets.
bool memory_check(MPI_Comm node, double bytes, int threads, memory_purpose purpose,
                  halolife_error *error);
