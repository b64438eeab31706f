// The edges of a tiled strip. A sparse edge has only the tile columns that have life, or only those
// that were computed since the last edge. So an edge that has settled is one word.
//
// That first word says whether the edge is whole. Each column is then a word with its number and
// whether it is active, and its rows from top to bottom as they lie in a window.
#pragma once

#include "life/backends/tiled/strip.h"

static inline int64_t sparse_halo_words(int64_t rows, int64_t columns)
{
    return 1 + (1 + rows) * columns;
}

// Fills in the edge of so many rows at a side.
void sparse_halo_export(tiled_strip *strip, int side, int64_t count, edge_box *box);

// Makes the ghost rows at a side those of a halo of so many rows.
void sparse_halo_import(tiled_strip *strip, int side, int64_t count, const strip_edge *halo);
