// A strip's outermost rows as they travel. Our own form is top to bottom, one panel after another,
// with margins.
#pragma once

#include "life/backend.h"
#include "life/backends/dense/strip.h"

// Copies that many rows from a side. Returns their number, or 0 without copying if all are dead.
int64_t edges_export(const dense_strip *strip, int side, int64_t rows, bool plain, void *edge);

// Room for an edge in our own form, for edges_from_plain and then for free. NULL if there is none.
uint64_t *edges_allocate(const board_layout *layout, int64_t rows);
void edges_from_plain(const board_layout *layout, strip_edge plain, uint64_t *edge);

// The other way. `aligned` is from edges_allocate, since an edge that arrives may not be.
void edges_to_plain(const board_layout *layout, strip_edge edge, uint64_t *aligned, uint8_t *plain);
