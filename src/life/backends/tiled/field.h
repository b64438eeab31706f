// The memory of a tiled strip. A tile without life takes none, and nor does a line of such tiles.
#pragma once

#include "kernels/tile.h"
#include "life/backends/tiled/set.h"
#include "life/partition.h"

#include <stdatomic.h>
#include <stddef.h>
#include <string.h>

// The bytes that a rank's fields may yet take. Relaxed, as it orders nothing.
typedef _Atomic int64_t field_budget;

typedef struct {
    tile_cells cells;
    int32_t col;       // in tiles
    uint16_t alive[2]; // while the strip keeps count: its own cells now, and a generation ago
} field_tile;

typedef struct {
    int32_t index;
    uint32_t present;
    uint32_t slot[GROUP_TILES]; // among the line's tiles
} field_group;

// A line's tiles are one block, in any order, so that freeing it gives whole pages back.
typedef struct {
    field_tile *tiles;
    int32_t tile_count, tile_room, group_count, group_room;
    field_group groups[]; // those with a tile, from the left
} field_line;

typedef struct {
    row_range rows; // of the board; line 0 begins at the first
    int64_t cols;
    int32_t tile_cols, line_count;
    field_line **lines;          // from -1 to line_count; NULL where there is no tile
    row_range used_lines;        // there is no tile outside them
    int32_t first_col, last_col; // in tiles, of all that there have been
    field_budget *budget;
    enum { FIELD_WHOLE, FIELD_OVER_BUDGET, FIELD_OUT_OF_MEMORY } loss;
} tile_field;

extern const tile_cells field_dead_tile;

// For a tile. With a size that it knows, gcc takes a string instruction that is slow to start.
static inline void field_copy(void *to, const void *from, size_t size)
{
    __asm__("" : "+r"(size));
    memcpy(to, from, size);
}

// False if memory runs out; field_free is due either way.
bool field_init(tile_field *field, row_range rows, int64_t cols, field_budget *budget);
void field_free(tile_field *field);

// The most that a line of so many columns takes.
double field_line_bytes(int64_t cols);

// The lines that have some of these rows.
row_range field_lines_of(const tile_field *field, row_range rows);

static inline row_range field_rows_of(const tile_field *field, row_range lines)
{
    return (row_range){field->rows.first + lines.first * TILE_SIDE,
                       field->rows.first + lines.end * TILE_SIDE};
}

// The columns of a tile's window that are its own and on the board.
static inline uint64_t field_own_cols(const tile_field *field, int64_t col)
{
    const int64_t beyond = max64(0, (col + 1) * TILE_SIDE - field->cols);
    return TILE_OWN_COLS << beyond & TILE_OWN_COLS;
}

// Where a line has the first group whose index is at least that.
static inline int32_t field_seek_group(const field_line *line, int32_t index)
{
    int32_t low = 0, high = (int32_t)min64(line->group_count, index - line->groups[0].index);
    if (high > 0 && line->groups[high - 1].index < index)
        return high; // the usual case, with no gap
    while (low < high) {
        const int32_t middle = (low + high) / 2;
        if (line->groups[middle].index < index)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// These two are NULL if there is none. Like all pointers into a line, they last until it changes.
static inline field_group *field_find_group(field_line *line, int32_t index)
{
    if (!line) return NULL;
    const int32_t at = field_seek_group(line, index);
    return at < line->group_count && line->groups[at].index == index ? &line->groups[at] : NULL;
}

static inline field_tile *field_find(const tile_field *field, int64_t line, int32_t col)
{
    const field_group *group = field_find_group(field->lines[line], col / GROUP_TILES);
    if (!group || !(group->present >> col % GROUP_TILES & 1)) return NULL;
    return &field->lines[line]->tiles[group->slot[col % GROUP_TILES]];
}

// A dead tile where line `index` had none. NULL if memory runs out, which `loss` then tells.
field_tile *field_add(tile_field *field, int64_t index, int32_t col);
void field_remove(tile_field *field, int64_t index, int32_t col);

// Frees the lines that lie wholly within these rows. Other threads may read or drop other rows.
// Returns about how many bytes that was.
int64_t field_drop(tile_field *field, row_range rows);
