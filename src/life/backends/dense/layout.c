#include "life/backends/dense/layout.h"

#include "base/integer.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    // Renewing margins is a pass over memory. This many cells cost about as much as that pass does.
    PANEL_MARGIN = 128,
    TORUS_MARGIN = 32, // at least; a single panel also uses what its last vector leaves over
    PLAIN_BYTES = 8 * KERNEL_MAX_WORDS + KERNEL_PLAIN_SLACK,
};

static int64_t whole_bytes(int64_t cells)
{
    return 8 * divide_up(cells, 8);
}

board_layout layout_plan(const life_kernel *kernel, int64_t cols, bool torus, int64_t depth)
{
    board_layout layout = {kernel, cols, torus, .panel_count = 1, .panel_cols = whole_bytes(cols)};
    int64_t segments = INT64_C(64) * kernel->lanes, capacity = segments * KERNEL_MAX_VECTORS;
    layout.wraps = torus && cols % segments == 0 && cols <= capacity;
    const bool has_margin = torus && !layout.wraps;
    int64_t needed = cols + (has_margin ? 2 * whole_bytes(max64(depth, TORUS_MARGIN)) : 0);
    if (needed <= capacity) {
        layout.vectors = (int)divide_up(needed, segments);
        layout.margin = has_margin ? (layout.vectors * segments - cols) / 16 * 8 : LAYOUT_NO_MARGIN;
    } else {
        layout.margin = whole_bytes(max64(depth, PANEL_MARGIN * kernel->lanes / KERNEL_MAX_LANES));
        layout.panel_cols =
            whole_bytes(divide_up(cols, divide_up(cols, capacity - 2 * layout.margin)));
        layout.panel_count = (int)divide_up(cols, layout.panel_cols);
        layout.vectors = (int)divide_up(layout.panel_cols + 2 * layout.margin, segments);
    }
    assert(layout.vectors <= KERNEL_MAX_VECTORS && layout.margin >= depth);
    layout.words = layout.vectors * kernel->lanes;
    return layout;
}

int64_t layout_row_bytes(const board_layout *layout)
{
    return (int64_t)sizeof(uint64_t) * layout->words * layout->panel_count;
}

static int64_t most_moves(const board_layout *layout)
{
    return layout->margin == LAYOUT_NO_MARGIN ? 0 : 2 * layout->margin;
}

int64_t layout_table_bytes(const board_layout *layout)
{
    return layout->panel_count *
           (int64_t)(sizeof(board_panel) + most_moves(layout) * sizeof(margin_move));
}

// Has the margin cell at `col`, which may lie beyond the board, copied from its owner.
static void add_move(const board_layout *layout, board_panel *panel, int64_t col)
{
    int64_t source = (col % layout->cols + layout->cols) % layout->cols;
    if (source != col && !layout->torus) return;
    int owner = (int)(source / layout->panel_cols);
    kernel_place from = layout_locate(layout, &layout->panels[owner], source),
                 to = layout_locate(layout, panel, col);
    margin_move move = {owner, from.word, to.word, (to.bit - from.bit) & 63, UINT64_C(1) << to.bit};

    // The same word comes round again after one segment in each lane.
    int earlier = panel->move_count - layout->words;
    for (int i = earlier > 0 ? earlier : 0; i < panel->move_count; i++) {
        margin_move *known = &panel->moves[i];
        if (known->to_word == move.to_word && known->from_word == move.from_word &&
            known->from_panel == move.from_panel && known->rotation == move.rotation) {
            known->mask |= move.mask;
            return;
        }
    }
    assert(panel->move_count < most_moves(layout));
    panel->moves[panel->move_count++] = move;
}

static void place_panel(const board_layout *layout, int index)
{
    board_panel *panel = &layout->panels[index];
    panel->first_col = index * layout->panel_cols;
    panel->cols = (int)min64(layout->panel_cols, layout->cols - panel->first_col);
    panel->lead = (layout->torus && !layout->wraps) || index > 0 ? (int)layout->margin : 0;

    int64_t to_border = layout->cols - panel->first_col + panel->lead;
    bool walled = !layout->torus && to_border < INT64_C(64) * layout->words;
    panel->wall = walled ? layout_locate(layout, panel, layout->cols) : (kernel_place){.word = -1};
}

// The first panel may have no lead and the last fewer columns, which changes their neighbours'
// moves too. All panels between those four are alike.
static bool repeats_previous(const board_layout *layout, int index)
{
    return index > 2 && index < layout->panel_count - 2;
}

static void fill_tables(const board_layout *layout, int index)
{
    board_panel *panel = &layout->panels[index];
    if (repeats_previous(layout, index)) {
        const board_panel *previous = panel - 1;
        memcpy(panel->own, previous->own, sizeof panel->own);
        for (; panel->move_count < previous->move_count; panel->move_count++) {
            panel->moves[panel->move_count] = previous->moves[panel->move_count];
            panel->moves[panel->move_count].from_panel++;
        }
        return;
    }
    for (int x = 0; x < panel->cols; x++) {
        kernel_place place = layout_locate(layout, panel, panel->first_col + x);
        panel->own[place.word] |= UINT64_C(1) << place.bit;
    }
    if (layout->margin == LAYOUT_NO_MARGIN) return;
    for (int x = -panel->lead; x < 0; x++) add_move(layout, panel, panel->first_col + x);
    for (int x = 0; x < layout->margin; x++)
        add_move(layout, panel, panel->first_col + panel->cols + x);
}

bool layout_build(board_layout *layout)
{
    layout->panels = calloc(layout->panel_count, sizeof *layout->panels);
    if (!layout->panels) return false;
    for (int i = 0; i < layout->panel_count; i++) place_panel(layout, i);
    for (int i = 0; i < layout->panel_count; i++) {
        layout->panels[i].moves = calloc(most_moves(layout) + 1, sizeof(margin_move));
        if (!layout->panels[i].moves) return false;
        fill_tables(layout, i);
    }
    return true;
}

void layout_free(board_layout *layout)
{
    for (int i = 0; layout->panels && i < layout->panel_count; i++) free(layout->panels[i].moves);
    free(layout->panels);
}

// The bits of a panel's last byte that are cells.
static uint8_t last_byte_mask(const board_panel *panel)
{
    return (uint8_t)(0xff << (-panel->cols & 7));
}

bool layout_pack(const board_layout *layout, int panel, uint64_t *row, const uint8_t *plain)
{
    static const uint8_t dead[PLAIN_BYTES];
    const board_panel *p = &layout->panels[panel];
    uint8_t cells[PLAIN_BYTES], *own = cells + p->lead / 8;
    size_t bytes = divide_up(p->cols, 8);
    memset(cells, 0, layout->words * sizeof *row + KERNEL_PLAIN_SLACK);
    memcpy(own, plain + p->first_col / 8, bytes);
    own[bytes - 1] &= last_byte_mask(p);
    if (memcmp(own, dead, bytes) == 0) return false;
    layout->kernel->pack(row, cells, layout->vectors);
    return true;
}

void layout_unpack(const board_layout *layout, int panel, uint8_t *plain, const uint64_t *row)
{
    const board_panel *p = &layout->panels[panel];
    uint8_t cells[PLAIN_BYTES], *own = cells + p->lead / 8;
    size_t bytes = divide_up(p->cols, 8);
    layout->kernel->unpack(cells, row, layout->vectors);
    own[bytes - 1] &= last_byte_mask(p);
    memcpy(plain + p->first_col / 8, own, bytes);
}

static void apply_moves(const board_layout *layout, int panel, uint64_t *rows, int64_t panel_words,
                        int64_t count)
{
    const board_panel *p = &layout->panels[panel];
    const int64_t pitch = layout->words;
    for (int i = 0; i < p->move_count; i++) {
        const margin_move move = p->moves[i];
        const uint64_t *from = rows + move.from_panel * panel_words + move.from_word;
        uint64_t *to = rows + panel * panel_words + move.to_word;
        for (int64_t at = 0; at < count * pitch; at += pitch) {
            uint64_t bits = from[at] << move.rotation | from[at] >> (-move.rotation & 63);
            to[at] ^= (to[at] ^ bits) & move.mask;
        }
    }
}

void layout_fill_margins(const board_layout *layout, uint64_t *rows, int64_t panel_words,
                         int64_t count)
{
    // Few enough rows that those of a panel and of both its neighbours stay in the first-level
    // cache.
    const int64_t block = 1024 / layout->words;
    for (int64_t row = 0; row < count; row += block)
        for (int panel = 0; panel < layout->panel_count; panel++)
            apply_moves(layout, panel, rows + row * layout->words, panel_words,
                        min64(block, count - row));
}
