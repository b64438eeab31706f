// Reading the live cells alone, row by row and from the left. It skips the empty space that the
// back end knows of.
#pragma once

#include "life/backend.h"

typedef struct {
    int64_t top, left, rows, cols;
} cell_box;

// 64 cells of a row, of which some are alive. The first is the top bit.
typedef struct {
    int32_t row, col;
    uint64_t cells;
} live_word;

// Takes the first run of live cells out of a word. Returns its length, and its column in `col`.
static inline int live_take_run(live_word *word, int64_t *col)
{
    const uint64_t lasts = word->cells & ~(word->cells << 1);
    const int first = __builtin_clzll(word->cells), last = __builtin_clzll(lasts);
    word->cells &= UINT64_MAX >> last >> 1;
    *col = (int64_t)word->col + first;
    return last + 1 - first;
}

// Begins with the first three set, and the rest zero.
typedef struct {
    row_range rows; // that are left to read
    row_range cols;
    uint8_t *plain; // room for a plain row in whole words, of which only live stretches are touched
    byte_range rest; // of the first row's latest stretch
} live_cursor;

// Reads on in a strip, and returns how many words that gave. Less than `room`
// means that the cursor has got to the end of its rows, or of the strip's.
int64_t live_read(const life_strip *strip, live_cursor *cursor, live_word *words, int64_t room);
