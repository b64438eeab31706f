// A copy of this rank's band, without its dead words, to compare the board with later.
#pragma once

#include "analysis/period/runs.h"

enum { COPY_WITNESSES = 8 };

typedef struct {
    const life_board *board;
    word_runs runs;
    bool background;      // against which those cells were stored
    int64_t *band_starts; // of each rank as the copy lies, and then the board's rows
    // Rows that differed before, which they mostly do again. The latest is first.
    struct copy_witness {
        int64_t row, at; // where the runs of that row begin, or would
    } witnesses[COPY_WITNESSES];
    int witness_count;
    word_runs row; // these two are room for one
    uint8_t *plain;
} band_copy;

// All but copy_free are collective, and fail if memory runs out. copy_free is due either way.
bool copy_init(band_copy *copy, const life_board *board, halolife_error *error);
void copy_free(band_copy *copy);

bool copy_take(band_copy *copy, halolife_error *error);

// Whether every cell of the whole board is as in the copy. Rows may have moved since.
bool copy_compare(band_copy *copy, bool *same, halolife_error *error);
