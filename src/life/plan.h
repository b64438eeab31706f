// Choosing a board's kernel, halo depth and max delay, and refusing a board that can't run.
#pragma once

#include "life/board.h"
#include "life/layout.h"

// Collective. For each of kernel_names, that kernel if all ranks can run it, and otherwise NULL.
void plan_usable_kernels(MPI_Comm comm, const life_kernel *usable[KERNEL_KINDS]);

// Collective. Given facts with the band and the config as asked for, settles the config, the
// nominal rate and the layout, all but its panels. `strips` is this rank's count.
bool plan_board(board_facts *facts, int strips, board_layout *layout, halolife_error *error);
