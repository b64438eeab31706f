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

// The result is positive if a and b are.
static inline int64_t gcd64(int64_t a, int64_t b)
{
    return b == 0 ? a : gcd64(b, a % b);
}

// Where share `index` begins when `total` is split into `shares` that differ by at most one.
static inline int64_t share_start(int64_t total, int64_t shares, int64_t index)
{
    return index * (total / shares) + min64(index, total % shares);
}

// For qsort and bsearch, of int64_t or of structs that begin with one.
static inline int compare_int64(const void *left, const void *right)
{
    const int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}
