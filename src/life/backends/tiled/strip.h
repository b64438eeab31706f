// A strip as tiles, of which only those that change are computed.
//
// Its field also has the neighbours' nearest rows, as many as the halo depth: its ghost rows. They
// are advanced like its own, as far as a step still needs them, and the next halo mends them.
#pragma once

#include "life/backend.h"
#include "life/backends/tiled/wake.h"

// The tiles that a pass has computed in one line. They replace the old ones a line later.
typedef struct {
    int64_t line;
    struct tile_result {
        field_tile tile;
        bool kept;
    } * results;
    int64_t count, room;
} line_results;

// What the neighbour at a side knows of our edge.
typedef struct {
    int64_t rows;     // of the last edge, if it holds them as ghost rows; otherwise 0
    tile_set touched; // as line 0: the columns in which a tile near that side was computed since
} edge_memory;

typedef struct {
    const backend_spec *spec;
    row_range rows;
    strip_beyond beyond[2];
    tile_field field;
    tile_wakes wakes;
    bool stale; // what stirs isn't known, so the next pass takes all tiles
    // From the first census on, the tiles keep count, and these are their sums.
    bool counting;
    int64_t alive[2];
    line_results pending[2];
    edge_memory sent[2];
    tile_set columns; // as line 0, for any use within a call
    bool out_of_memory;
    // Of the last step: the updates of its own cells, and its time in those of a strided row.
    double updates, cost;
} tiled_strip;

// The memory of a row that is full of life, and the rest of a strip's: at most.
double tiled_row_bytes(int64_t cols);
double tiled_strip_bytes(const backend_spec *spec);

// An empty strip, or NULL if memory runs out. tiled_destroy takes NULL.
tiled_strip *tiled_create(const backend_spec *spec, row_range rows, const strip_beyond beyond[2],
                          field_budget *budget);
void tiled_destroy(tiled_strip *strip);

// Whether it has had all the memory that it needed. If not, its cells are lost.
bool tiled_is_whole(const tiled_strip *strip);

// The field, for setting cells of the strip's own rows.
static inline tile_field *tiled_edit(tiled_strip *strip)
{
    strip->stale = true;
    return &strip->field;
}

// No cell outside them is alive.
row_range tiled_live_rows(const tiled_strip *strip);

// The first or last `count` of its own rows; or with a negative count, the ghost rows beyond them.
row_range tiled_rows_at(const tiled_strip *strip, int side, int64_t count);

// As a back end's shape_profile.
void tiled_shape_profile(const tiled_strip *strip, strip_profile *profile);
