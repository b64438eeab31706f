// How a board's columns lie in memory.
//
// A board is cut into panels, each one strided row wide, so that a few rows of a panel fit in the
// first-level cache however wide the board is. Where a panel meets another, or itself on a torus,
// it also holds a margin of copied columns. The margin goes stale from the outside by one cell a
// generation, so a panel needs nothing from the others for as many generations as the margin is
// wide. A torus whose rows fill whole vectors of one panel needs no margin: the kernel wraps it.
#pragma once

#include "kernels/kernel.h"

#define LAYOUT_NO_MARGIN INT64_MAX // counts as a margin that never goes stale

// Copies some bits from one word of a row to another.
typedef struct {
    int from_panel, from_word, to_word, rotation;
    uint64_t mask; // after rotating left
} margin_move;

typedef struct {
    int64_t first_col; // of its own cells; a multiple of 8
    int cols;
    int lead;          // cells of margin before its own; a multiple of 8
    kernel_place wall; // the cell just past a dead border, to be kept dead; word -1 if none
    uint64_t own[KERNEL_MAX_WORDS]; // a row with its own cells set
    margin_move *moves;             // that renew its margins
    int move_count;
    const kernel_routine *routine; // that advances it; the back end fills it in
} board_panel;

typedef struct {
    const life_kernel *kernel;
    int64_t cols;
    bool torus;
    int vectors, words; // in a row of one panel
    int64_t margin;     // LAYOUT_NO_MARGIN if the board needs none
    bool wraps;         // the kernel joins the ends of each row
    int panel_count;
    int64_t panel_cols; // of every panel but the last
    board_panel *panels;
} board_layout;

// All but the panels, with margins that last for at least `depth` generations.
board_layout layout_plan(const life_kernel *kernel, int64_t cols, bool torus, int64_t depth);

// The memory of one row of the board, and an upper bound on that of the panels' tables.
int64_t layout_row_bytes(const board_layout *layout);
int64_t layout_table_bytes(const board_layout *layout);

// Fills in the panels. False if memory runs out; layout_free is due either way.
bool layout_build(board_layout *layout);
void layout_free(board_layout *layout);

// Where a panel keeps a column of the board, which may be in its margins.
static inline kernel_place layout_locate(const board_layout *layout, const board_panel *panel,
                                         int64_t col)
{
    return kernel_locate(layout->kernel->lanes, layout->vectors,
                         (int)(col - panel->first_col) + panel->lead);
}

// Between a panel's own cells and their part of a plain row of the board. Packing clears the
// margins, and says whether any cell is alive; if none is, it leaves `row` as it was.
bool layout_pack(const board_layout *layout, int panel, uint64_t *row, const uint8_t *plain);
void layout_unpack(const board_layout *layout, int panel, uint8_t *plain, const uint64_t *row);

// Renews the margins of `count` rows. They begin at `rows` in the first panel, and `panel_words`
// further on in each next one.
void layout_fill_margins(const board_layout *layout, uint64_t *rows, int64_t panel_words,
                         int64_t count);
