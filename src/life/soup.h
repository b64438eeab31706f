// Random cells that depend on the seed, the density and their position alone.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t key, density_digits;
    bool full;
} soup_source;

soup_source soup_prepare(uint64_t seed, double density); // 0 <= density <= 1

// Writes a plain row, and dead cells up to a multiple of 8 bytes.
void soup_row(uint8_t *plain, soup_source soup, int64_t row, int64_t cols);
