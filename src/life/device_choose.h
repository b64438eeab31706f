// Dealing a node's OpenCL devices out to its ranks.
#pragma once

#include "life/device.h"

#include <mpi.h>

// Collective over the ranks of a node, but with an outcome for each. `wanted` is a number,
// DEVICE_IN_TURN or DEVICE_NONE. `rank` is for messages.
bool device_choose(MPI_Comm node, int rank, int wanted, device_choice *choice,
                   halolife_error *error);
