// Bringing a board's live cells to rank 0 in reading order, a few at a time.
#pragma once

#include "life/board.h"

typedef struct {
    int64_t top, left, rows, cols;
} cell_box;

// Collective. The smallest box around the live cells; all zero if there are none.
bool gather_live_box(const life_board *board, cell_box *box, halolife_error *error);

// Takes a row's next run of live cells, placed from the box's corner. False asks for no more.
typedef bool gather_visitor(void *context, int64_t row, int64_t col, int64_t count);

// Collective. Rank 0 visits every run, in a box that must hold them all.
bool gather_runs(const life_board *board, cell_box box, gather_visitor *visit, void *context,
                 halolife_error *error);
