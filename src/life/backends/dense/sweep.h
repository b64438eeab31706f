// Advancing a strip by several generations in one pass over its memory.
//
// A new row overwrites the old row before it, so generation g of row y lies at position y - g, and
// the strip drifts by one row a generation. The generations follow one another along the strip,
// two positions apart, in a span that stays in cache. Sweeps run down and up in turn, which takes
// the drift back and begins each where the cache is still warm.
#pragma once

#include "life/backends/dense/strip.h"

// The rows of the board that a strip's `saved` has room for.
static inline int64_t sweep_saved_rows(int64_t depth)
{
    return 2 * (depth + 1);
}

// Advances all that doesn't depend on the neighbours, by no more generations than the margins still
// last. It doesn't touch the rows beyond a side that has one, which stay zero.
void sweep_interior(life_strip *base, const strip_step *step);

// Advances the rest, and ends the sweep. halos[side] has that neighbour's nearest rows, one for
// each generation, as they were before the sweep.
void sweep_edges(dense_strip *strip, const strip_step *step, const strided_rows halos[2]);
