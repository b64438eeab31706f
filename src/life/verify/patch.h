// A rectangle of a board, copied to one rank at one byte a cell and advanced there by the
// reference.
#pragma once

#include "life/board.h"

// On a torus, a span may run past the end of its axis and go on at the start.
typedef struct {
    int64_t first, count;
} patch_span;

typedef struct {
    patch_span rows, cols;
    int owner;
    uint8_t *cells; // on the owner; with a frame of one cell, and two more rows to work in
} board_patch;

// False if this rank is the owner and has no memory for it.
bool patch_allocate(board_patch *patch, int rank);
void patch_free(board_patch *patch);

static inline uint8_t *patch_cell(const board_patch *patch, int64_t y, int64_t x)
{
    return patch->cells + (y + 1) * (patch->cols.count + 2) + x + 1;
}

// Collective. `plain` is room for one plain row.
void patch_fetch(board_patch *patch, const life_board *board, uint8_t *plain);

// Advances it as a board of its own. Where its edge isn't the board's, it goes wrong from there by
// one cell a generation.
void patch_advance(board_patch *patch, const board_facts *facts, int64_t generations);
