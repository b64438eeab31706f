// Reading and writing a snapshot's cells in parallel: each rank moves its own band.
#pragma once

#include "formats/snapshot_header.h"
#include "life/board.h"

// Collective. Refuses an uncompressed P4 file that some rank can't open, or that is cut off.
bool snapshot_check_length(MPI_Comm comm, const char *path, const snapshot_header *header,
                           halolife_error *error);

// Collective. Reads an uncompressed P4 raster onto a board of its size, each rank its own band.
// Refuses a file that is cut off or whose cells don't give the header's digest.
bool snapshot_read(const char *path, const snapshot_header *header, life_board *board,
                   halolife_error *error);

// Collective. Replaces the file at `path` atomically.
bool snapshot_write(const char *path, const life_board *board, const life_metadata *metadata,
                    halolife_error *error);
