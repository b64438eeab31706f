// Writing a board in the format that a file's ending names.
#pragma once

#include "base/os/directory.h"
#include "formats/metadata.h"
#include "life/board.h"

#include <stdio.h>

// Collective. Refuses an unknown ending, or a path that can't be written. Leaves no file behind.
bool output_check(MPI_Comm comm, const char *path, check_means means, halolife_error *error);

// Whether the file has a bit for every cell, dead or alive.
bool output_is_snapshot(const char *path);
bool output_is_rle(const char *path);

// The memory that output_write needs on rank 0, beyond small buffers.
double output_bytes(const char *path, const life_metadata *metadata);

// Collective. Replaces the file at `path` only once the whole of the new one is safely stored.
// A snapshot has the whole board, whatever the metadata's region.
bool output_write(const char *path, const life_board *board, const life_metadata *metadata,
                  halolife_error *error);

// Refuses a board or region too large for output_print.
bool output_check_print(const life_metadata *metadata, halolife_error *error);

// Collective. Rank 0 draws the board or region on `stream`, one character per cell.
bool output_print(FILE *stream, const life_board *board, const life_metadata *metadata,
                  halolife_error *error);
