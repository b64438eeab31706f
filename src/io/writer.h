// The formats that rank 0 writes as one stream.
#pragma once

#include "formats/metadata.h"
#include "life/board.h"

#include <stdio.h>

// Collective. Only rank 0 uses `stream`, and the caller looks for errors on it afterwards.
// The result may differ between ranks.
typedef bool board_writer(FILE *stream, const life_board *board, const life_metadata *metadata,
                          halolife_error *error);

board_writer write_rle, write_cells, write_png;

// Collective. The whole board as a rectangle of '.' and 'O'.
bool write_grid(FILE *stream, const life_board *board, halolife_error *error);

// The memory that rank 0 needs for a picture of the whole board.
double write_png_bytes(const life_metadata *metadata);
