// A strip's outermost rows as they travel: top to bottom, one panel after another, with margins.
#pragma once

#include "life/dense/strip.h"

// Copies that many rows from a side. Returns their number, or 0 without copying if all are dead.
int64_t edges_export(const dense_strip *strip, int side, int64_t rows, uint64_t *edge);
