#include "life/backends/dense/edges.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

int64_t edges_export(const dense_strip *strip, int side, int64_t rows, bool plain, void *edge)
{
    assert(rows <= strip->rows);
    const board_layout *layout = strip->layout;
    const int64_t first = side == TOP ? 0 : strip->rows - rows;
    if (!range_count(range_overlap(strip_live_rows(strip), (row_range){first, first + rows})))
        return 0;
    uint8_t *bytes = edge;
    if (plain) {
        for (int64_t row = 0; row < rows; row++)
            strip_get_row(strip, first + row, bytes + row * backend_plain_edge_bytes(layout->cols));
        return rows;
    }
    const size_t size = rows * layout->words * sizeof(uint64_t);
    for (int panel = 0; panel < layout->panel_count; panel++)
        memcpy(bytes + panel * size, strip_row(strip, panel, first), size);
    return rows;
}

uint64_t *edges_allocate(const board_layout *layout, int64_t rows)
{
    enum { VECTOR_BYTES = KERNEL_MAX_LANES * sizeof(uint64_t) };
    return aligned_alloc(VECTOR_BYTES,
                         VECTOR_BYTES * divide_up(rows * layout_row_bytes(layout), VECTOR_BYTES));
}

void edges_from_plain(const board_layout *layout, strip_edge plain, uint64_t *edge)
{
    const int64_t panel_words = plain.rows * layout->words;
    const uint8_t *bytes = plain.bytes;
    for (int64_t row = 0; row < plain.rows; row++, bytes += backend_plain_edge_bytes(layout->cols))
        for (int panel = 0; panel < layout->panel_count; panel++) {
            uint64_t *words = edge + panel * panel_words + row * layout->words;
            if (!layout_pack(layout, panel, words, bytes))
                memset(words, 0, layout->words * sizeof *words);
        }
    layout_fill_margins(layout, edge, panel_words, plain.rows);
}

void edges_to_plain(const board_layout *layout, strip_edge edge, uint64_t *aligned, uint8_t *plain)
{
    memcpy(aligned, edge.bytes, edge.rows * layout_row_bytes(layout));
    for (int panel = 0; panel < layout->panel_count; panel++)
        for (int64_t row = 0; row < edge.rows; row++, aligned += layout->words)
            layout_unpack(layout, panel, plain + row * backend_plain_edge_bytes(layout->cols),
                          aligned);
}
