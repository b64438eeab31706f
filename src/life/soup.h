// Random cells that depend on the seed, the density and their position alone.
#pragma once

#include <stdint.h>

// Writes a plain row, and random padding up to a multiple of 8 bytes. 0 <= density <= 1.
void soup_row(uint8_t *plain, uint64_t seed, double density, int64_t row, int64_t cols);
