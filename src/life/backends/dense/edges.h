// The edges of a dense strip. A strided edge has its rows as they lie in memory, with their
// margins: top to bottom, one panel after another. The layout depends on no more of a kernel than
// its lanes.
#pragma once

#include "life/backends/dense/strip.h"
#include "life/edge.h"

// Copies that many rows from a side, unless all are dead.
void edges_export(const dense_strip *strip, int side, int64_t rows, const edge_box *box);

// After the interior, gives a halo's rows. Plain ones are converted into the rows beyond that side.
strided_rows edges_import(const dense_strip *strip, int side, int64_t rows, const strip_edge *halo);
