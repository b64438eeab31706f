// The tiled back end: it keeps only the tiles that have life, and computes only those that change.
#pragma once

#include "life/backend.h"

extern const strip_backend backend_tiled;

// What it takes at most on a board that is full of life: the traits that count bytes.
backend_traits tiled_full_traits(const backend_spec *spec);

// The columns in which a strip has had life.
row_range tiled_live_cols(const life_strip *strip);

// With which its strips advance.
const kernel_routine *tiled_routine(const void *shared);

// A probe guesses from a sample what a step of another back end's strip would cost in tiles. Each
// `number` has its own sample, and `plain` is room for a row. Costs are in cell updates of the
// dense back end, which computes `row_cells` for each row of the board.
double tiled_probe(const life_strip *strip, const kernel_routine *routine, const strip_step *step,
                   uint64_t number, uint8_t *plain);
double tiled_probe_cost(const backend_spec *spec, double row_cells);
