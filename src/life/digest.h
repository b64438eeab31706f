// The digest of a board, from its plain rows in any order and on any number of ranks.
#pragma once

#include <stddef.h>
#include <stdint.h>

// One row's term. The terms of all rows are summed modulo 2^64. The row's padding must be zero.
uint64_t digest_row(int64_t row, const uint8_t *bits, size_t bytes);

// The digest, which is shown as 16 hex digits, from that sum.
uint64_t digest_finish(int64_t rows, int64_t cols, uint64_t sum);

// The digest of the live cells alone is the sum of this over their runs, modulo 2^64. It doesn't
// depend on the board, nor on how the runs are cut. x and y are Golly's.
uint64_t digest_run(int64_t x, int64_t y, int64_t count);
