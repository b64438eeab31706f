// Life by its definition, one byte per cell. Shares no code with the vector kernels.
#pragma once

#include "kernels/kernel.h"

// The next state of `count` cells of `row`. Reads one cell beyond both ends of the three rows.
void reference_row(uint8_t *restrict next, const uint8_t *above, const uint8_t *row,
                   const uint8_t *below, int64_t count, life_rule rule);
