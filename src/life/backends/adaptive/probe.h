// What a dense strip would cost in tiles, from a sample of its windows.
#pragma once

#include "life/backend.h"

// Both are in cell updates of a strided row, of which the board's has `row_cells`.
double probe_own_cost(const backend_spec *spec, double row_cells);

// For a step of that many generations. Each `number` has its own sample. `plain` is room for a row.
double probe_tile_cost(const life_strip *strip, const backend_spec *spec, int64_t generations,
                       uint64_t number, uint8_t *plain);
