// Template: kernel_gather, and kernel_advance for one circuit. The including file has step.h, and
// defines:
//   widen_bytes(p), widen_words(p)       LANES of those from p on, one in each lane
//   narrow_row(left, core, right, rows)  stores LANES rows of a window as tile_cells has them
//   transpose_lanes(m)                   of LANES vectors, as a square of words
//   any_bit(v)
//
// During a pass, row y is in lane y / VECTORS of vector y % VECTORS. The rows above and below are
// thus in the adjacent vectors, and a circuit runs down the window as it runs along a strided row.
#pragma once

#include "kernels/step.h"

#define UNROLLED _Pragma("GCC unroll 32")

enum { VECTORS = TILE_WINDOW / LANES, SQUARES = VECTORS / LANES };

static bool gather(tile_window *window, const tile_cells *const around[9])
{
    vec alive = {0};
    UNROLLED
    for (int i = 0; i < VECTORS; i++) {
        const int among_nine = TILE_SIDE - TILE_MARGIN + i * LANES, y = among_nine % TILE_SIDE;
        const int line = among_nine / TILE_SIDE;
        const tile_cells *west = around[line], *own = around[3 + line], *east = around[6 + line];
        const vec rows = widen_bytes(&west->right[y]) << 56 | widen_bytes(&own->left[y]) << 48 |
                         widen_words(&own->core[y]) << 16 | widen_bytes(&own->right[y]) << 8 |
                         widen_bytes(&east->left[y]);
        ((vec *)window->rows)[i] = rows;
        alive |= rows;
    }
    return any_bit(alive);
}

// Between the order of a window and that of a pass.
INLINE void reorder(vec to[VECTORS], const vec from[VECTORS], bool to_pass)
{
    UNROLLED
    for (int square = 0; square < SQUARES; square++) {
        vec m[LANES];
        UNROLLED
        for (int i = 0; i < LANES; i++)
            m[i] = from[to_pass ? square + i * SQUARES : square * LANES + i];
        transpose_lanes(m);
        UNROLLED
        for (int i = 0; i < LANES; i++)
            to[to_pass ? square * LANES + i : square + i * SQUARES] = m[i];
    }
}

// All ones in the lanes whose rows are among `rows`, of vector j in a pass.
INLINE vec lanes_within(tile_rows rows, int j)
{
    vec y = {0};
    for (int lane = 0; lane < LANES; lane++) y[lane] = j + lane * VECTORS;
    return -(((y - (uint64_t)rows.end) & ~(y - (uint64_t)rows.first)) >> 63);
}

static __attribute__((noinline)) int count_cells(const vec rows[VECTORS], const tile_pass *pass)
{
    const uint64_t cols = pass->limits ? pass->limits->own_cols : TILE_OWN_COLS;
    int alive = 0;
    vec counted[VECTORS];
    UNROLLED
    for (int j = 0; j < VECTORS; j++)
        counted[j] = rows[j] & cols & lanes_within(pass->counted_rows, j);
    __asm__("" : "+m"(counted)); // words come cheaper from memory than from their lanes
    UNROLLED
    for (int y = TILE_MARGIN; y < TILE_MARGIN + TILE_SIDE; y++)
        alive += __builtin_popcountll(counted[y % VECTORS][y / VECTORS]);
    return alive;
}

INLINE void copy_rows(vec to[VECTORS], const vec from[VECTORS])
{
    UNROLLED
    for (int j = 0; j < VECTORS; j++) to[j] = from[j];
}

// The copy lets `rows` stay in registers.
INLINE void count_if_asked(const vec rows[VECTORS], tile_pass *pass, int generation)
{
    if (__builtin_expect(!(pass->count_at >> generation & 1), true)) return;
    vec copy[VECTORS];
    copy_rows(copy, rows);
    pass->counts[generation] = count_cells(copy, pass);
}

INLINE column sum_across(vec row)
{
    const sum count = add3(row << 1, row, row >> 1);
    return (column){count.lo, count.hi, row};
}

// What comes round from the other end of the window falls in the part that goes stale.
INLINE void step_window(vec rows[VECTORS], circuit *next, const any_rule_table *table)
{
    const column first = sum_across(rows[0]), last = sum_across(rows[VECTORS - 1]);
    const column beyond = {next_segments(first.lo, false), next_segments(first.hi, false)};
    column a = {previous_segments(last.lo, false), previous_segments(last.hi, false)}, b = first;
    UNROLLED
    for (int j = 0; j < VECTORS; j += 2) {
        const column c = j + 2 < VECTORS ? sum_across(rows[j + 1]) : last;
        const column d = j + 2 < VECTORS ? sum_across(rows[j + 2]) : beyond;
        const cell_pair pair = next(a, b, c, d, table);
        rows[j] = pair.b, rows[j + 1] = pair.c;
        a = c, b = d;
    }
}

INLINE void confine(vec rows[VECTORS], const tile_limits *limits)
{
    UNROLLED
    for (int j = 0; j < VECTORS; j++)
        rows[j] &= lanes_within(limits->world_rows, j) & limits->world_cols;
}

// The three neighbours side by side that have one of these cells in their windows.
INLINE unsigned active_across(uint64_t cells)
{
    const uint64_t right = UINT64_C(0xff) << TILE_MARGIN, left = right << (TILE_SIDE - TILE_MARGIN);
    return ((cells & left) != 0) | ((cells & TILE_OWN_COLS) != 0) << 1 |
           ((cells & right) != 0) << 2;
}

// Eight consecutive rows are always in one lane.
INLINE unsigned find_active(const vec active[VECTORS])
{
    enum { BANDS = TILE_WINDOW / TILE_MARGIN, IN_LANE = VECTORS / TILE_MARGIN };
    vec bands[IN_LANE] = {0};
    UNROLLED
    for (int j = 0; j < VECTORS; j++) bands[j / TILE_MARGIN] |= active[j];
    uint64_t band[BANDS], all = 0;
    UNROLLED
    for (int i = 1; i < BANDS - 1; i++) all |= band[i] = bands[i % IN_LANE][i / IN_LANE];
    return active_across(band[1]) | active_across(all) << 3 | active_across(band[BANDS - 2]) << 6;
}

INLINE bool store_tile(tile_cells *tile, const vec rows[VECTORS])
{
    vec window[VECTORS], alive = {0};
    reorder(window, rows, false);
    UNROLLED
    for (int y = 0; y < TILE_SIDE; y += LANES) {
        const vec part = window[(TILE_MARGIN + y) / LANES];
        narrow_row(&tile->left[y], &tile->core[y], &tile->right[y], part);
        alive |= part;
    }
    return any_bit(alive & TILE_OWN_COLS);
}

INLINE unsigned advance_tile(tile_cells *tile, const tile_window *window, tile_pass *pass,
                             circuit *next, const any_rule_table *table)
{
    const tile_limits *limits = pass->limits;
    const int generations = pass->generations;
    vec rows[VECTORS], before[VECTORS];
    reorder(rows, (const vec *)window->rows, true);
    copy_rows(before, rows);
    count_if_asked(rows, pass, 0);
    for (int g = 1; g <= generations; g++) {
        step_window(rows, next, table);
        if (limits) confine(rows, limits);
        if (__builtin_expect(g == generations - 2, false)) copy_rows(before, rows);
        count_if_asked(rows, pass, g);
    }

    UNROLLED
    for (int j = 0; j < VECTORS; j++) before[j] ^= rows[j];
    if (limits) {
        vec old[VECTORS];
        reorder(old, (const vec *)window->rows, true);
        UNROLLED
        for (int j = 0; j < VECTORS; j++) {
            const vec new = lanes_within(limits->new_rows, j);
            before[j] &= new & limits->own_cols;
            rows[j] = mux(new, rows[j], old[j]) & limits->own_cols;
        }
    }
    return find_active(before) | (store_tile(tile, rows) ? TILE_ALIVE : 0);
}
