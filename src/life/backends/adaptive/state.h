// Inside the back end that skips: a strip is dense or tiled at any time, and changes by itself.
#pragma once

#include "life/backends/adaptive/choice.h"
#include "life/backends/dense/dense.h"
#include "life/backends/tiled/strip.h"

typedef struct {
    backend_spec spec;
    void *dense; // that back end's; NULL with TILES_ONLY
    field_budget budget;
} skipping_shared;

typedef struct {
    life_strip base;
    skipping_shared *shared;
    strip_beyond beyond[2];
    life_strip *dense; // one of these two is NULL
    tiled_strip *tiled;
    bool leaving;       // it has told its neighbours that it may be dense by the next step
    int64_t margin_age; // while tiled, what it would be in a dense strip
    skip_choice choice;
    uint64_t probes;
    int64_t generations; // of the last step, or 0
    // For halos between dense and tiled strips: as plain rows, and in the dense form.
    uint8_t *plain;
    uint64_t *strided[2];
} skipping_strip;

// Both leave the strip as it was if there is no memory to begin with.
void change_to_tiles(skipping_strip *strip);
void change_to_dense(skipping_strip *strip);

// As a back end's drop_rows.
void change_drop(skipping_strip *strip, row_range rows);

// Takes over live rows from a strip of the same rank, and drops them there as it goes.
void change_adopt(skipping_strip *strip, skipping_strip *from, row_range rows);
