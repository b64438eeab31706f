// Template: kernel_gather and kernel_advance. The including file defines vec and LANES, as for
// interpret.h, and:
//   widen_bytes(p), widen_words(p)       LANES of those from p on, one in each lane
//   narrow_row(left, core, right, rows)  stores LANES rows of a window as tile_cells has them
//   transpose_lanes(m)                   of LANES vectors, as a square of words
//   any_bit(v)
//
// A pass takes a part of the window, of n vectors. Its row y is in lane y / n of vector y % n. The
// rows above and below are thus in the adjacent vectors, and a circuit runs down the window as it
// runs along a strided row.
#pragma once

#include "kernels/interpret.h"

#define UNROLLED _Pragma("GCC unroll 32")

enum { VECTORS = TILE_WINDOW / LANES };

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

typedef struct {
    int top, vectors; // its first row is a multiple of LANES
} window_part;

// The rows that life can reach in a pass. All others are dead, and stay so.
INLINE window_part find_part(const tile_window *window)
{
    const int step = tile_part_rows(LANES);
    if (step == TILE_WINDOW) return (window_part){0, VECTORS};
    const vec *rows = (const vec *)window->rows;
    uint64_t live = 0;
    UNROLLED
    for (int i = 0; i < VECTORS; i++) live |= (uint64_t)any_bit(rows[i]) << i;
    if (!live) return (window_part){0, step / LANES};
    int first = LANES * __builtin_ctzll(live) - TILE_MARGIN;
    int end = LANES * (64 - __builtin_clzll(live)) + TILE_MARGIN;
    first = first < 0 ? 0 : first, end = end > TILE_WINDOW ? TILE_WINDOW : end;
    const int height = (end - first + step - 1) / step * step;
    return (window_part){first < TILE_WINDOW - height ? first : TILE_WINDOW - height,
                         height / LANES};
}

// Between the order of a window and that of a pass.
INLINE void reorder(vec *to, const vec *from, window_part part, bool to_pass)
{
    const int squares = part.vectors / LANES, top = part.top / LANES;
    for (int square = 0; square < squares; square++) {
        vec m[LANES];
        UNROLLED
        for (int i = 0; i < LANES; i++)
            m[i] = from[to_pass ? top + square + i * squares : square * LANES + i];
        transpose_lanes(m);
        UNROLLED
        for (int i = 0; i < LANES; i++)
            to[to_pass ? square * LANES + i : top + square + i * squares] = m[i];
    }
}

// All ones in the lanes whose rows are among `rows`, of vector j in a pass.
INLINE vec lanes_within(tile_rows rows, window_part part, int j)
{
    vec y = {0};
    for (int lane = 0; lane < LANES; lane++) y[lane] = lane * part.vectors;
    y += (uint64_t)(part.top + j);
    return -(((y - (uint64_t)rows.end) & ~(y - (uint64_t)rows.first)) >> 63);
}

static __attribute__((noinline)) int count_cells(const vec *rows, window_part part,
                                                 const tile_pass *pass)
{
    const uint64_t cols = pass->limits ? pass->limits->own_cols : TILE_OWN_COLS;
    tile_rows counted = pass->counted_rows;
    if (counted.first < TILE_MARGIN) counted.first = TILE_MARGIN;
    if (counted.end > TILE_MARGIN + TILE_SIDE) counted.end = TILE_MARGIN + TILE_SIDE;
    vec cells[VECTORS];
    for (int j = 0; j < part.vectors; j++)
        cells[j] = rows[j] & cols & lanes_within(counted, part, j);
    __asm__("" : "+m"(cells)); // words come cheaper from memory than from their lanes
    int alive = 0;
    for (int j = 0; j < part.vectors; j++) {
        UNROLLED
        for (int lane = 0; lane < LANES; lane++) alive += __builtin_popcountll(cells[j][lane]);
    }
    return alive;
}

static __attribute__((noinline)) void step_part_in_c(const kernel_phase *phase, vec *rows,
                                                     int vectors)
{
    vec left[VECTORS], right[VECTORS];
    for (int j = 0; j < vectors; j++) left[j] = rows[j] >> 1, right[j] = rows[j] << 1;
    const vec before = from_lane_before(rows[vectors - 1], 0), beyond = from_lane_after(rows[0], 0);
    run_line(phase, &(column_line){vectors,
                                   {left, rows, right},
                                   {before >> 1, before, before << 1},
                                   {beyond >> 1, beyond, beyond << 1},
                                   rows});
}

// Takes the part from generation `done` of the pass to generation `until`.
INLINE void advance_part(const kernel_routine *routine, vec *rows, window_part part,
                         tile_pass *pass, int done, int until)
{
    const tile_limits *limits = pass->limits;
    const int form = part.vectors * LANES / TILE_PART - 1;
    machine_code *even = routine->phases[0].code[form];
    if (!limits && !(pass->count_at >> (done + 1) & ((1U << (until - done)) - 1)) && even &&
        even == routine->phases[1].code[form]) {
        if (done < until) even((uint64_t *)rows, until - done);
        return;
    }
    for (int g = done + 1; g <= until; g++) {
        const kernel_phase *phase = &routine->phases[(pass->from + g - 1) & 1];
        if (even)
            phase->code[form]((uint64_t *)rows, 1);
        else
            step_part_in_c(phase, rows, part.vectors);
        for (int j = 0; limits && j < part.vectors; j++)
            rows[j] &= lanes_within(limits->world_rows, part, j) & limits->world_cols;
        if (pass->count_at >> g & 1) pass->counts[g] = count_cells(rows, part, pass);
    }
}

// The three neighbours side by side that have one of these cells in their windows.
INLINE unsigned active_across(uint64_t cells)
{
    const uint64_t right = UINT64_C(0xff) << TILE_MARGIN, left = right << (TILE_SIDE - TILE_MARGIN);
    return ((cells & left) != 0) | ((cells & TILE_OWN_COLS) != 0) << 1 |
           ((cells & right) != 0) << 2;
}

// A square's lane has consecutive rows, which are all in one band of a margin's height.
INLINE unsigned find_active(const vec *active, window_part part)
{
    enum { BANDS = TILE_WINDOW / TILE_MARGIN };
    uint64_t band[BANDS] = {0}, all = 0;
    for (int j = 0; j < part.vectors; j += LANES) {
        vec square = {0};
        UNROLLED
        for (int i = 0; i < LANES; i++) square |= active[j + i];
        UNROLLED
        for (int lane = 0; lane < LANES; lane++)
            band[(unsigned)(part.top + lane * part.vectors + j) / TILE_MARGIN] |= square[lane];
    }
    UNROLLED
    for (int i = 1; i < BANDS - 1; i++) all |= band[i];
    return active_across(band[1]) | active_across(all) << 3 | active_across(band[BANDS - 2]) << 6;
}

INLINE bool store_tile(tile_cells *tile, const vec *rows, window_part part)
{
    vec window[VECTORS], alive = {0};
    UNROLLED
    for (int y = 0; y < TILE_SIDE; y += LANES) window[(TILE_MARGIN + y) / LANES] = (vec){0};
    reorder(window, rows, part, false);
    UNROLLED
    for (int y = 0; y < TILE_SIDE; y += LANES) {
        const vec some = window[(TILE_MARGIN + y) / LANES];
        narrow_row(&tile->left[y], &tile->core[y], &tile->right[y], some);
        alive |= some;
    }
    return any_bit(alive & TILE_OWN_COLS);
}

static unsigned advance(const kernel_routine *routine, tile_cells *tile, const tile_window *window,
                        tile_pass *pass)
{
    const tile_limits *limits = pass->limits;
    const window_part part = find_part(window);
    const int last = pass->generations, compared = last > 2 ? last - 2 : 0;
    vec rows[VECTORS], before[VECTORS];
    reorder(rows, (const vec *)window->rows, part, true);
    if (pass->count_at & 1) pass->counts[0] = count_cells(rows, part, pass);
    advance_part(routine, rows, part, pass, 0, compared);
    for (int j = 0; j < part.vectors; j += LANES) {
        UNROLLED
        for (int i = 0; i < LANES; i++) before[j + i] = rows[j + i];
    }
    advance_part(routine, rows, part, pass, compared, last);

    for (int j = 0; j < part.vectors; j++) before[j] ^= rows[j];
    if (limits) {
        vec old[VECTORS];
        reorder(old, (const vec *)window->rows, part, true);
        for (int j = 0; j < part.vectors; j++) {
            const vec new = lanes_within(limits->new_rows, part, j);
            before[j] &= new & limits->own_cols;
            rows[j] = ((rows[j] & new) | (old[j] & ~new)) & limits->own_cols;
        }
    }
    return find_active(before, part) | (store_tile(tile, rows, part) ? TILE_ALIVE : 0);
}
