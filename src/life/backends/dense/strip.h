// One thread's rows: their memory, and cells going in and out of it.
#pragma once

#include "life/backends/dense/layout.h"
#include "life/partition.h"

// Each panel's rows lie together, with 4 * depth spare ones: the halos' and the room to drift in.
// Between sweeps, all memory outside a panel's live range is zero.
typedef struct {
    const board_layout *layout;
    int64_t rows; // the functions below count them from the strip's first
    int64_t depth;
    uint64_t *memory;
    int64_t origin;  // where row 0 now lies among a panel's rows, from depth to 3 * depth
    row_range *live; // of each panel; {rows, 0} when it is empty
    bool edited;     // cells were set since the margins were last renewed
    bool pinned;     // the live ranges are all rows, dead or not
} dense_strip;

// Some rows of all panels, top to bottom.
typedef struct {
    const uint64_t *words; // of the first panel; NULL if all rows are dead
    int64_t panel_words;   // from one panel to the next
} strided_rows;

int64_t strip_bytes(const board_layout *layout, int64_t rows, int64_t depth);

// One of a rank's `strips`. The memory stays untouched until cells come. False if it runs out;
// strip_free is due either way.
bool strip_init(dense_strip *strip, const board_layout *layout, int64_t rows, int64_t depth,
                int strips);
void strip_free(dense_strip *strip);

// From now on, sweeps compute every row.
void strip_pin(dense_strip *strip);

// Has the calling thread touch the memory first, which puts it on that thread's NUMA node.
void strip_touch(dense_strip *strip);

static inline int64_t strip_panel_rows(const dense_strip *strip)
{
    return strip->rows + 4 * strip->depth;
}

static inline uint64_t *strip_row(const dense_strip *strip, int panel, int64_t row)
{
    return strip->memory +
           (panel * strip_panel_rows(strip) + strip->origin + row) * strip->layout->words;
}

static inline int64_t strip_plain_bytes(const dense_strip *strip)
{
    return divide_up(strip->layout->cols, 8);
}

void strip_set_row(dense_strip *strip, int64_t row, const uint8_t *plain);
void strip_get_row(const dense_strip *strip, int64_t row, uint8_t *plain);
void strip_set_cells(dense_strip *strip, int64_t row, int64_t col, int64_t count);
int64_t strip_population(const dense_strip *strip);
row_range strip_live_rows(const dense_strip *strip);     // of all panels together
row_range strip_occupied_rows(const dense_strip *strip); // likewise, even if it is pinned

// Gives back the memory of rows that will never be read again.
void strip_drop(dense_strip *strip, row_range rows);

// Takes over another strip's rows, from its own row `first` on, and drops them there.
void strip_adopt(dense_strip *strip, int64_t first, dense_strip *from, row_range rows);

void strip_renew_margins(dense_strip *strip);

// Sets a panel's live range to `range`, less the empty rows at its ends.
void strip_trim(dense_strip *strip, int panel, row_range range);

bool words_are_dead(const uint64_t *words, int64_t count);
