// Going through a board's live cells, a few at a time: on their own ranks, or all on one.
// A box may reach beyond the board, where no cell is alive.
#pragma once

#include "life/board.h"

// The buffers that reading takes.
typedef struct live_reader live_reader;

// Collective. NULL on all ranks if memory runs out. The caller frees it.
live_reader *gather_open(const life_board *board, halolife_error *error);

static inline cell_box gather_whole_box(const life_board *board)
{
    return (cell_box){.rows = board_get_plan(board)->rows, .cols = board_get_plan(board)->cols};
}

// The cells that both have; all zero if there are none.
cell_box box_overlap(cell_box a, cell_box b);

// Takes the next words, in reading order.
typedef void word_visitor(void *context, const live_word *words, int64_t count);

// Visits the live cells of a box that are in this rank's band.
void gather_own_words(live_reader *reader, cell_box box, word_visitor *visit, void *context);

// Collective. Rank `to` visits all live cells of a box.
void gather_words(live_reader *reader, cell_box box, int to, word_visitor *visit, void *context);

// The rest are collective, and fail if memory runs out.

// The smallest box around the live cells; all zero if there are none.
bool gather_live_box(const life_board *board, cell_box *box, halolife_error *error);

// Shrinks a box to the live cells in it. If there are none, it keeps its corner and has no size.
bool gather_shrink_box(const life_board *board, cell_box *box, halolife_error *error);

// The digest of the live cells, if the board's top-left cell is at x = left and y = top.
bool gather_live_digest(const life_board *board, int64_t left, int64_t top, uint64_t *digest,
                        halolife_error *error);

// Takes a row's next run of live cells, placed from the box's corner. False asks for no more.
typedef bool run_visitor(void *context, int64_t row, int64_t col, int64_t count);

// Rank 0 visits every run in a box.
bool gather_runs(const life_board *board, cell_box box, run_visitor *visit, void *context,
                 halolife_error *error);
