#include "life/dense/strip.h"

#include "base/integer.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

int64_t strip_bytes(const board_layout *layout, int64_t rows, int64_t depth)
{
    return (rows + 4 * depth) * layout_row_bytes(layout);
}

bool strip_init(dense_strip *strip, const board_layout *layout, int64_t rows, int64_t depth)
{
    *strip = (dense_strip){layout, rows, depth, .origin = 2 * depth};
    size_t bytes = strip_bytes(layout, strip->rows, depth);
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) return false;
    madvise(memory, bytes, MADV_HUGEPAGE); // only a hint
    strip->memory = memory;

    strip->live = malloc(layout->panel_count * sizeof *strip->live);
    if (!strip->live) return false;
    for (int panel = 0; panel < layout->panel_count; panel++)
        strip->live[panel] = (row_range){strip->rows, 0};
    return true;
}

void strip_free(dense_strip *strip)
{
    if (strip->memory) munmap(strip->memory, strip_bytes(strip->layout, strip->rows, strip->depth));
    free(strip->live);
}

void strip_touch(dense_strip *strip)
{
    enum { PAGE_WORDS = 4096 / sizeof(uint64_t) };
    int64_t words = strip_bytes(strip->layout, strip->rows, strip->depth) / (int)sizeof(uint64_t);
    for (int64_t word = 0; word < words; word += PAGE_WORDS) strip->memory[word] = 0;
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

static void apply_moves(dense_strip *strip, int panel, int64_t first, int64_t count)
{
    const board_panel *p = &strip->layout->panels[panel];
    const int64_t pitch = strip->layout->words;
    for (int i = 0; i < p->move_count; i++) {
        const margin_move move = p->moves[i];
        const uint64_t *from = strip_row(strip, move.from_panel, first) + move.from_word;
        uint64_t *to = strip_row(strip, panel, first) + move.to_word;
        for (int64_t at = 0; at < count * pitch; at += pitch) {
            uint64_t bits = from[at] << move.rotation | from[at] >> (-move.rotation & 63);
            to[at] ^= (to[at] ^ bits) & move.mask;
        }
    }
}

void strip_renew_margins(dense_strip *strip)
{
    const board_layout *layout = strip->layout;
    strip->edited = false;
    if (layout->margin == LAYOUT_NO_MARGIN) return;

    const row_range live = strip_live_rows(strip);
    // Few enough rows that those of a panel and of both its neighbours stay in the first-level
    // cache.
    const int64_t block = 1024 / layout->words;
    for (int64_t row = live.first; row < live.end; row += block)
        for (int panel = 0; panel < layout->panel_count; panel++)
            apply_moves(strip, panel, row, min64(block, live.end - row));
    for (int panel = 0; panel < layout->panel_count; panel++) strip_trim(strip, panel, live);
}

void strip_trim(dense_strip *strip, int panel, row_range range)
{
    const int words = strip->layout->words;
    while (range.first < range.end && words_are_dead(strip_row(strip, panel, range.first), words))
        range.first++;
    while (range.first < range.end && words_are_dead(strip_row(strip, panel, range.end - 1), words))
        range.end--;
    strip->live[panel] = range.first < range.end ? range : (row_range){strip->rows, 0};
}

bool words_are_dead(const uint64_t *words, int64_t count)
{
    return words[0] == 0 && memcmp(words, words + 1, (count - 1) * sizeof *words) == 0;
}
