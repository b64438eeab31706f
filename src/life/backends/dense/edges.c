#include "life/backends/dense/edges.h"

#include <assert.h>
#include <string.h>

static int own_kind(const board_layout *layout)
{
    return EDGE_STRIDED + layout->kernel->lanes;
}

void edges_export(const dense_strip *strip, int side, int64_t rows, const edge_box *box)
{
    assert(rows <= strip->rows);
    const board_layout *layout = strip->layout;
    const int64_t first = side == TOP ? 0 : strip->rows - rows;
    const int kind = own_kind(layout);
    strip_edge *edge = box->edge;
    const int64_t top = strip->base.rows.first + first;
    if (!range_count(strip_live_rows(&strip->base, (row_range){top, top + rows}))) {
        *edge = (strip_edge){EDGE_DEAD, kind};
    } else if (box->wanted == kind) {
        const int64_t words = rows * layout->words;
        *edge = (strip_edge){kind, kind, layout->panel_count * words};
        for (int panel = 0; panel < layout->panel_count; panel++)
            memcpy(edge->words + panel * words, strip_row(strip, panel, first),
                   words * sizeof *edge->words);
    } else {
        const int64_t words = edge_plain_words(layout->cols);
        *edge = (strip_edge){EDGE_PLAIN, kind, rows * words};
        for (int64_t row = 0; row < rows; row++)
            strip_get_rows(&strip->base, (row_range){top + row, top + row + 1},
                           (uint8_t *)(edge->words + row * words));
    }
}

strided_rows edges_import(const dense_strip *strip, int side, int64_t rows, const strip_edge *halo)
{
    const board_layout *layout = strip->layout;
    if (halo->kind == EDGE_DEAD) return (strided_rows){NULL};
    if (halo->kind == own_kind(layout)) return (strided_rows){halo->words, rows * layout->words};
    assert(halo->kind == EDGE_PLAIN);
    const int64_t first = side == TOP ? -rows : strip->rows;
    const int64_t words = edge_plain_words(layout->cols);
    const int64_t panel_words = strip_panel_rows(strip) * layout->words;
    bool alive = false;
    for (int64_t row = 0; row < rows; row++)
        for (int panel = 0; panel < layout->panel_count; panel++)
            alive |= layout_pack(layout, panel, strip_row(strip, panel, first + row),
                                 (const uint8_t *)(halo->words + row * words));
    if (!alive) return (strided_rows){NULL};
    layout_fill_margins(layout, strip_row(strip, 0, first), panel_words, rows);
    return (strided_rows){strip_row(strip, 0, first), panel_words};
}
