// A strip as tiles, of which only those that change are computed.
//
// Its field also has the neighbours' nearest rows, as many as the halo depth: its ghost rows. They
// are advanced like its own, as far as a step still needs them, and the next halo replaces them.
#pragma once

#include "life/backend.h"
#include "life/backends/tiled/memo.h"
#include "life/backends/tiled/wake.h"

// The tiles that a pass has computed in one line. They replace the old ones a line later.
typedef struct {
    int64_t line;
    struct tile_result {
        field_tile tile, *old; // which it replaces, or NULL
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
    life_strip base;
    const kernel_routine *routine;
    _Atomic int64_t *untrimmed; // the rank's bytes freed since malloc_trim; relaxed, orders nothing
    tile_field field;
    tile_memo memo; // only a pattern has entries, as a soup has few windows that come back
    tile_wakes wakes;
    bool stale; // what is active isn't known, so the next pass takes all tiles
    // From the first count on, the tiles keep count, and these are their sums.
    bool counting;
    int64_t alive[2];
    line_results pending[2];
    edge_memory sent[2];
    tile_set columns; // as line 0, for any use within a call
    bool out_of_memory;
    // Of the last step: the updates of its own cells, those of whole windows, and its time in those
    // of a strided row.
    double updates, swept, cost;
    int64_t generations;
} tiled_strip;

// Whether it has had all the memory that it needed. If not, its cells are lost.
static inline bool tiled_is_whole(const tiled_strip *strip)
{
    return !strip->field.loss && !strip->wakes.out_of_memory && !strip->out_of_memory;
}

// The first or last `count` of its own rows; or with a negative count, the ghost rows beyond them.
static inline row_range tiled_rows_at(const tiled_strip *strip, int side, int64_t count)
{
    const int64_t edge = side == TOP ? strip->base.rows.first : strip->base.rows.end;
    const int64_t other = side == TOP ? edge + count : edge - count;
    return (row_range){min64(edge, other), max64(edge, other)};
}
