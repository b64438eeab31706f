// Settling what a request for a board leaves open, and refusing a board that can't run.
#pragma once

#include "life/band.h"

// Collective. Given a board with its communicator and the back end for CPUs, fills in the rest of
// its facts, its partition, peers and room, and the back end's spec and traits.
bool plan_board(life_board *board, const board_request *request, MPI_Comm node,
                halolife_error *error);
