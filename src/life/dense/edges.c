#include "life/dense/edges.h"

#include <assert.h>
#include <string.h>

int64_t edges_export(const dense_strip *strip, int side, int64_t rows, uint64_t *edge)
{
    assert(rows <= strip->rows);
    const int64_t first = side == TOP ? 0 : strip->rows - rows, words = rows * strip->layout->words;
    if (!range_count(range_overlap(strip_live_rows(strip), (row_range){first, first + rows})))
        return 0;
    for (int panel = 0; panel < strip->layout->panel_count; panel++)
        memcpy(edge + panel * words, strip_row(strip, panel, first), words * sizeof *edge);
    return rows;
}
