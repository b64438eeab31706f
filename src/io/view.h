// The view is the part of a board that a file shows. In a film of the infinite plane it follows the
// live cells.
#pragma once

#include "formats/metadata.h"
#include "life/board.h"

enum { VIEW_FRAME_SIDE = 1024 }; // in pixels, for every frame of such a film

// The metadata's region, or else the whole board, counted from the board's top-left cell.
cell_box view_box(const life_metadata *metadata);

// The other way round.
life_region view_region(const life_metadata *metadata, cell_box box);

// Collective. Turns the previous frame's view, or a zeroed one, into that for the board as it is
// now. The result is a square whose side is a power of two, so it scales to VIEW_FRAME_SIDE.
bool view_follow(const life_board *board, const life_metadata *metadata, life_region *view,
                 halolife_error *error);

// Collective. The view that such a frame states. It is zeroed if rank 0 finds no such frame there.
life_region view_of_frame(MPI_Comm comm, const char *path);
