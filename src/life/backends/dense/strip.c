#include "life/backends/dense/strip.h"

#include "base/os/pages.h"
#include "life/backends/common.h"

#include <assert.h>
#include <string.h>

static bool within(row_range range, int64_t row)
{
    return range.first <= row && row < range.end;
}

static void widen(row_range *range, row_range more)
{
    *range = (row_range){min64(range->first, more.first), max64(range->end, more.end)};
}

static void set_row(dense_strip *strip, int64_t row, const uint8_t *plain)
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

void strip_set_rows(life_strip *base, row_range rows, const uint8_t *plain)
{
    for (int64_t row = rows.first; row < rows.end; row++, plain += divide_up(base->spec->cols, 8))
        set_row((dense_strip *)base, row - base->rows.first, plain);
}

static void get_row(const dense_strip *strip, int64_t row, uint8_t *plain)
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

void strip_get_rows(const life_strip *base, row_range rows, uint8_t *plain)
{
    for (int64_t row = rows.first; row < rows.end; row++, plain += divide_up(base->spec->cols, 8))
        get_row((const dense_strip *)base, row - base->rows.first, plain);
}

void strip_set_cells(life_strip *base, int64_t row, int64_t col, int64_t count)
{
    dense_strip *strip = (dense_strip *)base;
    row -= base->rows.first;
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

static void drop_in_panel(dense_strip *strip, int panel, row_range own)
{
    assert(own.first >= 0 && own.end <= strip->rows);
    pages_drop(strip_row(strip, panel, own.first), strip_row(strip, panel, own.end));
}

void strip_drop_rows(life_strip *base, row_range rows)
{
    dense_strip *strip = (dense_strip *)base;
    for (int panel = 0; panel < strip->layout->panel_count; panel++)
        drop_in_panel(strip, panel, backend_own_rows(base, rows));
}

void strip_adopt_rows(life_strip *base, life_strip *old, row_range rows)
{
    dense_strip *strip = (dense_strip *)base, *from = (dense_strip *)old;
    assert(strip->layout == from->layout && !from->edited);
    strip->margin_age = from->margin_age;
    const int64_t row_bytes = strip->layout->words * (int64_t)sizeof(uint64_t);
    const int64_t shift = old->rows.first - base->rows.first;
    rows = backend_own_rows(old, rows);
    for (int panel = 0; range_count(rows) && panel < strip->layout->panel_count; panel++) {
        const row_range live = range_overlap(rows, from->live[panel]);
        if (range_count(live)) {
            pages_move(strip_row(strip, panel, live.first + shift),
                       strip_row(from, panel, live.first), range_count(live) * row_bytes);
            widen(&strip->live[panel], (row_range){live.first + shift, live.end + shift});
        }
        drop_in_panel(from, panel, rows);
    }
}

int64_t strip_count(const life_strip *base)
{
    const dense_strip *strip = (const dense_strip *)base;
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

static row_range live_in_any_panel(const dense_strip *strip)
{
    row_range live = {strip->rows, 0};
    for (int panel = 0; panel < strip->layout->panel_count; panel++)
        widen(&live, strip->live[panel]);
    return live;
}

static row_range on_board(const life_strip *base, row_range own)
{
    return (row_range){base->rows.first + own.first, base->rows.first + own.end};
}

row_range strip_live_rows(const life_strip *base, row_range rows)
{
    return range_overlap(rows, on_board(base, live_in_any_panel((const dense_strip *)base)));
}

void strip_renew_margins(dense_strip *strip)
{
    const board_layout *layout = strip->layout;
    strip->edited = false;
    if (layout->margin == LAYOUT_NO_MARGIN) return;

    const row_range live = live_in_any_panel(strip);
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
    strip->live[panel] =
        strip->base.spec->every_cell ? (row_range){0, strip->rows} : trimmed(strip, panel, range);
}

row_range strip_occupied_rows(const life_strip *base)
{
    const dense_strip *strip = (const dense_strip *)base;
    row_range occupied = {strip->rows, 0};
    for (int panel = 0; panel < strip->layout->panel_count; panel++)
        widen(&occupied, trimmed(strip, panel, strip->live[panel]));
    return on_board(base, occupied);
}

bool words_are_dead(const uint64_t *words, int64_t count)
{
    return words[0] == 0 && memcmp(words, words + 1, (count - 1) * sizeof *words) == 0;
}
