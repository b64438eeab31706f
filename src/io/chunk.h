// Going through this rank's band a few plain rows at a time.
#pragma once

#include "life/board.h"

typedef struct {
    int64_t first, count; // the rows at hand
    int64_t end;          // the row at which to stop
    int64_t capacity;     // in rows; the same on all ranks, and their bytes fit an int
    size_t row_bytes;
    uint8_t *bits;
} row_chunk;

// Room for some rows, standing before `rows`, which are one of `shares` parts of the band. The
// chunks of all the parts together stay within a few megabytes, or a row each.
bool chunk_create(row_chunk *chunk, const life_board *board, row_range rows, int shares,
                  halolife_error *error);
void chunk_destroy(row_chunk *chunk);

// Moves on to the next rows, without filling them in. False at the end.
bool chunk_next(row_chunk *chunk);

// `row` is numbered over the whole board.
static inline uint8_t *chunk_row(const row_chunk *chunk, int64_t row)
{
    return chunk->bits + (row - chunk->first) * chunk->row_bytes;
}
