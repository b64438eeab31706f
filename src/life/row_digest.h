// digest_row for a row that is mostly dead, at the cost of one step for every 8192 dead cells.
#pragma once

#include "life/partition.h"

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
