// Rows as their runs of words with life, in the board's order. Equal rows give equal runs.
#pragma once

#include "life/board.h"

typedef struct {
    uint64_t *words;
    int64_t count, room;
    bool out_of_memory;
} word_runs;

// The most memory for so many rows.
double runs_bytes(int64_t rows, int64_t cols);

// For that many more words.
bool runs_make_room(word_runs *runs, int64_t more);

// `plain` is room for a plain row and a word.
void runs_append_row(word_runs *runs, const life_board *board, int64_t row, uint8_t *plain);

// In these, `at` is a word where a run begins, or the end.
int64_t runs_row_at(const word_runs *runs, int64_t at);
int64_t runs_skip_to(const word_runs *runs, int64_t at, int64_t row); // that row, or a later one
int64_t runs_count_alive(const word_runs *runs, int64_t at, int64_t row);

// Whether a cell of that row is alive both here and in `other`, which has only this row.
bool runs_overlap(const word_runs *runs, int64_t at, const word_runs *other, int64_t row);
