// One thread's rows: their memory, and cells going in and out of it.
#pragma once

#include "life/backend.h"
#include "life/backends/dense/layout.h"

// Each panel's rows lie together, with 4 * depth spare ones: the halos' and the room to drift in.
// Between sweeps, all memory outside a panel's live range is zero. With the spec's every_cell, that
// range is always all rows.
typedef struct {
    life_strip base;
    const board_layout *layout;
    int64_t rows, depth; // rows are counted from the strip's first, except in a back end's calls
    uint64_t *memory;
    uint64_t *saved;    // for its sweeps; mapped, since malloc would hold on to it after a move
    int64_t origin;     // where row 0 now lies among a panel's rows, from depth to 3 * depth
    row_range *live;    // of each panel; {rows, 0} when it is empty
    int64_t swept;      // rows of panels that the kernel has advanced in this step
    int64_t margin_age; // see dense.h
    bool edited;        // cells were set since the margins were last renewed
    bool touched;       // its memory needs no first touch
} dense_strip;

// Some rows of all panels, top to bottom.
typedef struct {
    const uint64_t *words; // of the first panel; NULL if all rows are dead
    int64_t panel_words;   // from one panel to the next
} strided_rows;

static inline int64_t strip_panel_rows(const dense_strip *strip)
{
    return strip->rows + 4 * strip->depth;
}

static inline uint64_t *strip_row(const dense_strip *strip, int panel, int64_t row)
{
    return strip->memory +
           (panel * strip_panel_rows(strip) + strip->origin + row) * strip->layout->words;
}

// As a back end's calls.
void strip_set_rows(life_strip *base, row_range rows, const uint8_t *plain);
void strip_set_cells(life_strip *base, int64_t row, int64_t col, int64_t count);
void strip_get_rows(const life_strip *base, row_range rows, uint8_t *plain);
int64_t strip_count(const life_strip *base);
row_range strip_live_rows(const life_strip *base, row_range rows);
row_range strip_occupied_rows(const life_strip *base);
void strip_drop_rows(life_strip *base, row_range rows);
void strip_adopt_rows(life_strip *base, life_strip *old, row_range rows);

void strip_renew_margins(dense_strip *strip);

// Sets a panel's live range to `range`, less the empty rows at its ends.
void strip_trim(dense_strip *strip, int panel, row_range range);

bool words_are_dead(const uint64_t *words, int64_t count);
