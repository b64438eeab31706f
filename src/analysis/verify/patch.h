// A rectangle of a board, copied to one rank for the reference to advance.
#pragma once

#include "analysis/verify/blocks.h"
#include "life/gather.h"

// On a torus, a span may run past the end of its axis and go on at the start.
typedef struct {
    int64_t first, count;
} patch_span;

typedef struct {
    patch_span rows, cols;
    int owner;
    // On the owner. It is a board of its own, so where its edge isn't the real board's, it goes
    // wrong from there by one cell a generation.
    block_board *cells;
} board_patch;

// Collective. Gives the owner its cells, unless memory runs out. blocks_destroy is due.
void patch_fetch(board_patch *patch, const life_board *board, live_reader *reader);

typedef struct {
    bool found;
    int64_t row, col;
    bool alive; // in the patch
} patch_difference;

// Collective, with the result on the owner. Compares a patch with the board in a window that lies
// within it, and uses up its cells there.
patch_difference patch_compare(board_patch *patch, board_patch window, const life_board *board,
                               live_reader *reader);
