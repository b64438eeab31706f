#include "life/backends/dense/strip.h"

#include "base/integer.h"
#include "base/os/pages.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

int64_t strip_bytes(const board_layout *layout, int64_t rows, int64_t depth)
{
    return (rows + 4 * depth) * layout_row_bytes(layout);
}

bool strip_init(dense_strip *strip, const board_layout *layout, int64_t rows, int64_t depth,
                int strips)
{
    *strip = (dense_strip){layout, rows, depth, .origin = 2 * depth};
    // A move fills each panel from two places at once.
    strip->memory = pages_map(strip_bytes(layout, rows, depth), 2 * layout->panel_count, strips);
    if (!strip->memory) return false;
    strip->live = malloc(layout->panel_count * sizeof *strip->live);
    if (!strip->live) return false;
    for (int panel = 0; panel < layout->panel_count; panel++)
        strip->live[panel] = (row_range){strip->rows, 0};
    return true;
}

void strip_free(dense_strip *strip)
{
    if (strip->memory)
        pages_unmap(strip->memory, strip_bytes(strip->layout, strip->rows, strip->depth));
    free(strip->live);
}

void strip_pin(dense_strip *strip)
{
    strip->pinned = true;
    for (int panel = 0; panel < strip->layout->panel_count; panel++)
        strip->live[panel] = (row_range){0, strip->rows};
}

void strip_touch(dense_strip *strip)
{
    pages_touch(strip->memory, strip_bytes(strip->layout, strip->rows, strip->depth),
                range_count(strip_live_rows(strip)) > 0);
}

static bool within(row_range range, int64_t row)
{
    return range.first <= row && row < range.end;
}

static void widen(row_range *range, row_range more)
{
    *range = (row_range){min64(range->first, more.first), max64(range->end, more.end)};
}

void strip_set_row(dense_strip *strip, int64_t row, const uint8_t *plain)
{
    assert(row >= 0 && row < strip->rows);
    const board_layout *layout = strip->layout;
    for (int panel = 0; panel < layout->panel_count; panel++) {
        uint64_t *words = strip_row(strip, panel, row);
        if (layout_pack(layout, panel, words, plain))
            widen(&strip->live[panel], (row_range){row, row + 1});
        else if (within(strip->live[panel], row))
            memset(words, 0, layout->words * sizeof *words);
    }
    strip->edited = true;
}

void strip_get_row(const dense_strip *strip, int64_t row, uint8_t *plain)
{
    assert(row >= 0 && row < strip->rows);
    const board_layout *layout = strip->layout;
    for (int panel = 0; panel < layout->panel_count; panel++) {
        const board_panel *p = &layout->panels[panel];
        const uint64_t *words = strip_row(strip, panel, row);
        if (within(strip->live[panel], row) && !words_are_dead(words, layout->words))
            layout_unpack(layout, panel, plain, words);
        else
            memset(plain + p->first_col / 8, 0, divide_up(p->cols, 8));
    }
}

void strip_set_cells(dense_strip *strip, int64_t row, int64_t col, int64_t count)
{
    const board_layout *layout = strip->layout;
    assert(row >= 0 && row < strip->rows && col >= 0 && col + count <= layout->cols);
    for (int64_t end = col + count; col < end;) {
        int panel = (int)(col / layout->panel_cols);
        const board_panel *p = &layout->panels[panel];
        uint64_t *words = strip_row(strip, panel, row);
        for (; col < min64(end, p->first_col + p->cols); col++) {
            kernel_place place = layout_locate(layout, p, col);
            words[place.word] |= UINT64_C(1) << place.bit;
        }
        widen(&strip->live[panel], (row_range){row, row + 1});
    }
    strip->edited = true;
}

static void drop_in_panel(dense_strip *strip, int panel, row_range rows)
{
    pages_drop(strip_row(strip, panel, rows.first), strip_row(strip, panel, rows.end));
}

void strip_drop(dense_strip *strip, row_range rows)
{
    assert(rows.first >= 0 && rows.end <= strip->rows);
    for (int panel = 0; panel < strip->layout->panel_count; panel++)
        drop_in_panel(strip, panel, rows);
}

void strip_adopt(dense_strip *strip, int64_t first, dense_strip *from, row_range rows)
{
    assert(strip->layout == from->layout && !from->edited);
    assert(first >= 0 && first + range_count(rows) <= strip->rows);
    const int64_t row_bytes = strip->layout->words * (int64_t)sizeof(uint64_t);
    const int64_t shift = first - rows.first;
    for (int panel = 0; panel < strip->layout->panel_count; panel++) {
        const row_range live = range_overlap(rows, from->live[panel]);
        if (range_count(live)) {
            pages_move(strip_row(strip, panel, live.first + shift),
                       strip_row(from, panel, live.first), range_count(live) * row_bytes);
            widen(&strip->live[panel], (row_range){live.first + shift, live.end + shift});
        }
        drop_in_panel(from, panel, rows);
    }
}

int64_t strip_population(const dense_strip *strip)
{
    const board_layout *layout = strip->layout;
    int64_t alive = 0;
    for (int panel = 0; panel < layout->panel_count; panel++) {
        row_range live = strip->live[panel];
        alive += layout->kernel->count(strip_row(strip, panel, live.first), layout->words,
                                       live.end - live.first, layout->vectors,
                                       layout->panels[panel].own);
    }
    return alive;
}

row_range strip_live_rows(const dense_strip *strip)
{
    row_range live = {strip->rows, 0};
    for (int panel = 0; panel < strip->layout->panel_count; panel++)
        widen(&live, strip->live[panel]);
    return live;
}

void strip_renew_margins(dense_strip *strip)
{
    const board_layout *layout = strip->layout;
    strip->edited = false;
    if (layout->margin == LAYOUT_NO_MARGIN) return;

    const row_range live = strip_live_rows(strip);
    if (range_count(live))
        layout_fill_margins(layout, strip_row(strip, 0, live.first),
                            strip_panel_rows(strip) * layout->words, range_count(live));
    for (int panel = 0; panel < layout->panel_count; panel++) strip_trim(strip, panel, live);
}

static row_range trimmed(const dense_strip *strip, int panel, row_range range)
{
    const int words = strip->layout->words;
    while (range.first < range.end && words_are_dead(strip_row(strip, panel, range.first), words))
        range.first++;
    while (range.first < range.end && words_are_dead(strip_row(strip, panel, range.end - 1), words))
        range.end--;
    return range.first < range.end ? range : (row_range){strip->rows, 0};
}

void strip_trim(dense_strip *strip, int panel, row_range range)
{
    strip->live[panel] = strip->pinned ? (row_range){0, strip->rows} : trimmed(strip, panel, range);
}

row_range strip_occupied_rows(const dense_strip *strip)
{
    row_range occupied = {strip->rows, 0};
    for (int panel = 0; panel < strip->layout->panel_count; panel++)
        widen(&occupied, trimmed(strip, panel, strip->live[panel]));
    return occupied;
}

bool words_are_dead(const uint64_t *words, int64_t count)
{
    return words[0] == 0 && memcmp(words, words + 1, (count - 1) * sizeof *words) == 0;
}
