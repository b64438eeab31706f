// Template: kernel_advance. The including file defines vec and LANES, as for
// interpret.h, and:
//   narrow_row(left, core, right, rows)  stores LANES rows of a window as tile_cells has them
//   transpose_lanes(m)                   of LANES vectors, as a square of words
//   any_bit(v)
//
// A pass takes a part of the window, of n vectors. Its row y is in lane y / n of vector y % n. The
// rows above and below are thus in the adjacent vectors, and a circuit runs down the window as it
// runs along a strided row.
#pragma once

#include "kernels/interpret.h"

enum { VECTORS = TILE_WINDOW / LANES };

typedef struct {
    int top, vectors; // its first row begins a slice
} window_part;

// Between the order of a window and that of a pass.
INLINE void reorder(vec *to, const vec *from, window_part part, bool to_pass)
{
    const int squares = part.vectors / LANES, top = part.top / LANES;
    UNROLLED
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
    for (int lane = 0; lane < LANES; lane++) y[lane] = (uint64_t)lane * part.vectors;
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

static void step_part_in_c(const kernel_phase *phase, vec *rows, int vectors)
{
    vec left[VECTORS], right[VECTORS];
    for (int j = 0; j < vectors; j++) left[j] = rows[j] >> 1, right[j] = rows[j] << 1;
    const vec before = from_lane_before(rows[vectors - 1], 0), beyond = from_lane_after(rows[0], 0);
    run_line(phase, &(column_line){{before >> 1, before, before << 1},
                                   {beyond >> 1, beyond, beyond << 1},
                                   {left, rows, right},
                                   rows,
                                   vectors});
}

// Takes the part from generation `done` of the pass to generation `until`.
static __attribute__((noinline)) void advance_stepwise(const kernel_routine *routine, vec *rows,
                                                       window_part part, tile_pass *pass, int done,
                                                       int until)
{
    const tile_limits *limits = pass->limits;
    for (int g = done + 1; g <= until; g++) {
        const kernel_phase *phase = &routine->phases[(pass->from + g - 1) & 1];
        machine_code *code = phase->code[part.vectors * LANES / TILE_PART - 1];
        if (code)
            code((uint64_t *)rows, 1);
        else
            step_part_in_c(phase, rows, part.vectors);
        for (int j = 0; limits && j < part.vectors; j++)
            rows[j] &= lanes_within(limits->world_rows, part, j) & limits->world_cols;
        if (pass->count_at >> g & 1) pass->counts[g] = count_cells(rows, part, pass);
    }
}

INLINE void advance_part(const kernel_routine *routine, vec *rows, window_part part,
                         tile_pass *pass, int done, int until)
{
    machine_code *twice = routine->phases[(pass->from + done) & 1]
                              .code[CODE_TWICE + part.vectors * LANES / TILE_PART - 1];
    const unsigned counted = pass->count_at >> (done + 1) & ((1U << (until - done)) - 1);
    if (twice && !pass->limits && !counted && until > done && (until - done) % 2 == 0)
        twice((uint64_t *)rows, (until - done) / 2);
    else
        advance_stepwise(routine, rows, part, pass, done, until);
}

// The three neighbours side by side that have one of these cells in their windows.
INLINE unsigned active_across(uint64_t cells)
{
    const uint64_t right = UINT64_C(0xff) << TILE_MARGIN, left = right << (TILE_SIDE - TILE_MARGIN);
    return ((cells & left) != 0) | ((cells & TILE_OWN_COLS) != 0) << 1 |
           ((cells & right) != 0) << 2;
}

// The vectors of a square have consecutive rows in each lane, which are all in one slice.
INLINE unsigned find_active(const vec *active, window_part part)
{
    uint64_t in_part[TILE_SLICES] = {0};
    UNROLLED
    for (int j = 0; j < part.vectors; j += LANES) {
        vec square = {0};
        UNROLLED
        for (int i = 0; i < LANES; i++) square |= active[j + i];
        UNROLLED
        for (int lane = 0; lane < LANES; lane++)
            in_part[(lane * part.vectors + j) / TILE_MARGIN] |= square[lane];
    }
    uint64_t first = 0, all = 0, last = 0;
    UNROLLED
    for (int i = 0; i < part.vectors * LANES / TILE_MARGIN; i++) {
        const int slice = part.top / TILE_MARGIN + i;
        first |= slice == 1 ? in_part[i] : 0;
        all |= slice > 0 && slice < TILE_SLICES - 1 ? in_part[i] : 0;
        last |= slice == TILE_SLICES - 2 ? in_part[i] : 0;
    }
    return active_across(first) | active_across(all) << 3 | active_across(last) << 6;
}

INLINE bool store_tile(tile_cells *tile, const vec *rows, window_part part)
{
    vec window[VECTORS], alive = {0};
    UNROLLED
    for (int y = 0; y < TILE_SIDE; y += LANES) window[(TILE_MARGIN + y) / LANES] = (vec){0};
    reorder(window, rows, part, false);
    UNROLLED
    for (int y = 0; y < TILE_SIDE; y += LANES) alive |= window[(TILE_MARGIN + y) / LANES];
    if (!any_bit(alive & TILE_OWN_COLS)) return false;
    UNROLLED
    for (int y = 0; y < TILE_SIDE; y += LANES)
        narrow_row(&tile->left[y], &tile->core[y], &tile->right[y],
                   window[(TILE_MARGIN + y) / LANES]);
    return true;
}

static __attribute__((noinline)) void apply_limits(vec *rows, vec *active,
                                                   const tile_window *window, window_part part,
                                                   const tile_limits *limits)
{
    for (int j = 0; j < part.vectors; j++) {
        vec old = {0};
        for (int lane = 0; lane < LANES; lane++)
            old[lane] = window->rows[part.top + lane * part.vectors + j];
        const vec new = lanes_within(limits->new_rows, part, j);
        active[j] &= new & limits->own_cols;
        rows[j] = ((rows[j] & new) | (old & ~new)) & limits->own_cols;
    }
}

// For a constant height. The part begins at that row if the window has room for it.
INLINE unsigned advance_rows(const kernel_routine *routine, tile_cells *tile,
                             const tile_window *window, tile_pass *pass, int first, int height)
{
    const window_part part = {height == TILE_WINDOW          ? 0
                              : first < TILE_WINDOW - height ? first
                                                             : TILE_WINDOW - height,
                              height / LANES};
    const int last = pass->generations, compared = last > 2 ? last - 2 : 0;
    vec rows[VECTORS], active[VECTORS];
    reorder(rows, (const vec *)window->rows, part, true);
    if (pass->count_at & 1) pass->counts[0] = count_cells(rows, part, pass);
    advance_part(routine, rows, part, pass, 0, compared);
    UNROLLED
    for (int j = 0; j < part.vectors; j++) active[j] = rows[j];
    advance_part(routine, rows, part, pass, compared, last);
    UNROLLED
    for (int j = 0; j < part.vectors; j++) active[j] ^= rows[j];
    if (pass->limits) apply_limits(rows, active, window, part, pass->limits);
    return find_active(active, part) | (store_tile(tile, rows, part) ? TILE_ALIVE : 0);
}

// Life reaches at most one slice beyond those that have it. All others are dead, and stay so.
static unsigned advance(const kernel_routine *routine, tile_cells *tile, const tile_window *window,
                        tile_pass *pass)
{
    const unsigned live = ~window->dead_slices % (1 << TILE_SLICES);
    const unsigned reached = (live << 1 | live | live >> 1) % (1 << TILE_SLICES);
    if (tile_part_rows(LANES) == TILE_PART && reached) {
        const int first = TILE_MARGIN * __builtin_ctz(reached);
        const int height = TILE_MARGIN * (32 - __builtin_clz(reached)) - first;
        if (height <= 16) return advance_rows(routine, tile, window, pass, first, 16);
        if (height <= 32) return advance_rows(routine, tile, window, pass, first, 32);
        if (height <= 48) return advance_rows(routine, tile, window, pass, first, 48);
    }
    return advance_rows(routine, tile, window, pass, 0, TILE_WINDOW);
}
