// The digest of a board, from its plain rows in any order and on any number of ranks.
#pragma once

#include "life/partition.h"

#include <stddef.h>
#include <stdint.h>

// One row's term. The terms of all rows are summed modulo 2^64. The row's padding must be zero.
uint64_t digest_row(int64_t row, const uint8_t *bits, size_t bytes);

// The same term for a row that is mostly dead. Its definition has a step for each 8192 cells.
typedef struct {
    int64_t row, bytes;
    uint8_t *plain;
    int64_t known;  // bytes so far; those of the block that they end in are in `plain`
    int64_t hashed; // bytes in whole blocks
    bool begun;
    uint64_t lanes[8], dead_block[8];
    uint8_t secret[192];
} row_digest;

// The row comes in stretches, from the left, at their places in `plain`. The rest of the row is
// dead, and is overwritten there as need be.
void digest_begin(row_digest *digest, int64_t row, int64_t bytes, uint8_t *plain);
void digest_take(row_digest *digest, byte_range stretch);
uint64_t digest_end(row_digest *digest);

// The digest, which is shown as 16 hex digits, from that sum.
uint64_t digest_finish(int64_t rows, int64_t cols, uint64_t sum);

// The digest of the live cells alone is the sum of this over their runs, modulo 2^64. It doesn't
// depend on the board, nor on how the runs are cut. x and y are Golly's.
uint64_t digest_run(int64_t x, int64_t y, int64_t count);
