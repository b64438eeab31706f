// Settling what a request for a board leaves open, and refusing a board that can't run.
#pragma once

#include "life/backend.h"
#include "life/board.h"

// Collective. For each kernel in kernel_name's order: it, if all ranks can run it, or else NULL.
void plan_usable_kernels(MPI_Comm comm, const life_kernel *usable[KERNEL_KINDS]);

// Collective. Given the facts' communicator and ranks, fills in the rest of them, the partition and
// the back end's spec. partition_free is due either way.
bool plan_board(const board_request *request, MPI_Comm node, const strip_backend *backend,
                board_facts *facts, row_partition *partition, backend_spec *spec,
                halolife_error *error);
