// digest_row for a row of few stored cells, at the cost of one step for every 8192 others.
#pragma once

#include "life/partition.h"

typedef struct {
    int64_t row, cols, bytes;
    uint8_t background; // a byte of cells that aren't stored
    uint8_t *plain;
    int64_t known;  // bytes so far; those of the block that they end in are in `plain`
    int64_t hashed; // bytes in whole blocks
    bool begun;
    uint64_t lanes[8], empty_block[8];
    uint8_t secret[192];
} row_digest;

// The row comes in stretches, from the left, at their places in `plain`. The rest of the row is
// dead. If it is `flipped`, the digest is of the opposite cells. `plain` is overwritten as need be.
void digest_begin(row_digest *digest, int64_t row, int64_t cols, bool flipped, uint8_t *plain);
void digest_take(row_digest *digest, byte_range stretch);
uint64_t digest_end(row_digest *digest);
