// Going through this rank's band a few plain rows at a time.
#pragma once

#include "life/board.h"

#include <endian.h>
#include <string.h>

typedef struct {
    int64_t first, count; // the rows at hand
    int64_t end;          // the row at which to stop
    int64_t capacity;     // in rows; the same on all ranks, and their bytes fit an int
    size_t row_bytes;
    uint8_t *bits;
} row_chunk;

// Room for some rows, standing before `rows`, which are one of `shares` parts of the band. The
// chunks of all the parts together stay within a few megabytes, or a row each.
bool chunk_create_share(row_chunk *chunk, const life_board *board, row_range rows, int shares,
                        halolife_error *error);

// Collective. The same for the whole band.
bool chunk_create(row_chunk *chunk, const life_board *board, halolife_error *error);
void chunk_destroy(row_chunk *chunk);

// Moves on to the next rows, without filling them in. False at the end.
bool chunk_next(row_chunk *chunk);

// Moves on to the next rows among which a cell is alive, and fetches them. False at the end.
bool chunk_next_live(row_chunk *chunk, const life_board *board);

static inline size_t chunk_bytes(const row_chunk *chunk)
{
    return chunk->count * chunk->row_bytes;
}

// `row` is numbered over the whole board.
static inline uint8_t *chunk_row(const row_chunk *chunk, int64_t row)
{
    return chunk->bits + (row - chunk->first) * chunk->row_bytes;
}

bool chunk_row_is_empty(const row_chunk *chunk, int64_t row);

// The 64 cells of a row from `col` on, which may be the row's end. The first is the top bit, and
// those past the end are dead.
static inline uint64_t chunk_cells(const row_chunk *chunk, int64_t row, int64_t col)
{
    const uint8_t *bytes = chunk_row(chunk, row) + col / 8;
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    word = be64toh(word) << col % 8 | bytes[sizeof word] >> (8 - col % 8);
    int64_t left = 8 * (int64_t)chunk->row_bytes - col;
    return left < 64 ? word & ~(UINT64_MAX >> left) : word;
}
