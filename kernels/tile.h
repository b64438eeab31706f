// What the tile kernels take and give.
//
// A tile is 48 x 48 cells. Its window is the tile with a margin of 8 cells all round: 64 rows of
// one word, whose top bit is the leftmost cell. The margin goes stale from the outside by one cell
// a generation, so a window yields its tile up to 8 generations later. That is one pass.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { TILE_SIDE = 48, TILE_MARGIN = 8, TILE_WINDOW = TILE_SIDE + 2 * TILE_MARGIN };

// A pass computes only the rows of a window that life can reach, in steps of so many. They must
// also be whole squares of a vector's lanes.
enum { TILE_PART = 16 };

static inline int tile_part_rows(int lanes)
{
    return lanes * lanes > TILE_PART ? lanes * lanes : TILE_PART;
}

enum { TILE_SLICES = TILE_WINDOW / TILE_MARGIN }; // of a window, each as high as a margin

#define TILE_OWN_COLS UINT64_C(0x00ffffffffffff00) // of a window's row

// The columns that neighbours read lie apart, so that a load can widen them to a row each.
typedef struct {
    uint32_t core[TILE_SIDE];
    uint8_t left[TILE_SIDE], right[TILE_SIDE];
} tile_cells;

// Rows go in and out as they lie in the window.
static inline uint64_t tile_row(const tile_cells *tile, int y)
{
    return (uint64_t)tile->left[y] << 48 | (uint64_t)tile->core[y] << 16 |
           (uint64_t)tile->right[y] << 8;
}

static inline void tile_set_row(tile_cells *tile, int y, uint64_t row)
{
    tile->left[y] = (uint8_t)(row >> 48);
    tile->core[y] = (uint32_t)(row >> 16);
    tile->right[y] = (uint8_t)(row >> 8);
}

// Rows of a window from `first` up to `end`. They may reach beyond it.
typedef struct {
    int first, end;
} tile_rows;

typedef struct {
    _Alignas(64) uint64_t rows[TILE_WINDOW];
    unsigned dead_slices; // bit n promises that slice n is dead
} tile_window;

// For a tile at an edge of what is known.
typedef struct {
    tile_rows world_rows; // cells outside these rows and columns are dead, and stay so
    uint64_t world_cols;
    tile_rows new_rows; // the tile's other rows stay as they are, and count as inactive
    uint64_t own_cols;  // of TILE_OWN_COLS; its other columns come out dead, and count as inactive
} tile_limits;

typedef struct {
    int generations;           // from 1 to TILE_MARGIN
    const tile_limits *limits; // or NULL
    // Bit g asks for counts[g]: the tile's live cells in `counted_rows` after g generations.
    unsigned count_at;
    tile_rows counted_rows;
    int counts[TILE_MARGIN + 1];
    int64_t from; // the generation at which it begins
} tile_pass;

// A pass gives these bits. A cell is active if it differs from two generations before. Bit 3y + x
// says that there is one in the window of neighbour x, y, where the tile itself is 1, 1. After a
// pass of one generation, those nine bits mean nothing.
enum { TILE_ACTIVE = 0x1ff, TILE_ALIVE = 0x200 };

// A torus has to be at least a margin wide.
static inline bool tiles_can_cover(bool torus, int64_t cols)
{
    return !torus || cols >= TILE_MARGIN;
}
