// Gathering a board's densities on rank 0, and writing them as a PNG picture.
#pragma once

#include "formats/writer.h"
#include "life/board.h"

// Collective, but each rank has its own result. Only rank 0 uses `stream`.
bool picture_write(FILE *stream, const life_board *board, const life_metadata *metadata,
                   halolife_error *error);

// The memory that rank 0 needs for a picture of the region, or else of the whole board.
double picture_bytes(const life_metadata *metadata);
