// Small arithmetic on 64-bit sizes.
#pragma once

#include <stdint.h>

static inline int64_t min64(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t max64(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

// For a >= 0 and b > 0.
static inline int64_t divide_up(int64_t a, int64_t b)
{
    return a / b + (a % b != 0);
}

// Where share `index` begins when `total` is dealt into `shares` that differ by at most one.
static inline int64_t share_start(int64_t total, int64_t shares, int64_t index)
{
    return index * (total / shares) + min64(index, total % shares);
}
