// A board for the reference: a byte for each cell, in square blocks.
//
// Blocks exist only where life has been. One is computed only if its cells, or those around it,
// differ from two generations before, since its next cells are otherwise those that it had last.
#pragma once

#include "life/live.h"

enum { BLOCK_SIDE = 16 };

typedef struct block_board block_board;

// The memory of so many blocks.
double blocks_bytes(double count);

// An empty board for the cells that are stored at that generation, or NULL if memory runs out.
// blocks_destroy takes NULL.
block_board *blocks_create(int64_t rows, int64_t cols, bool torus, life_rule rule,
                           int64_t generation);
void blocks_destroy(block_board *board);

bool blocks_are_whole(const block_board *board); // it has had all the memory that it needed

// Before blocks_advance.
void blocks_set(block_board *board, int64_t row, int64_t col);

// Once. Stops early, at an even generation, when it has more than `most_blocks`. Returns how many
// generations it took.
int64_t blocks_advance(block_board *board, int64_t generations, int64_t most_blocks);

// After it. The first kills a cell and returns whether that was alive. The second finds a live
// cell in a box, if there is one.
bool blocks_take(block_board *board, int64_t row, int64_t col);
bool blocks_find(const block_board *board, cell_box box, int64_t *row, int64_t *col);
