// Template: kernel_step for one circuit. The including file defines:
//   vec                          a vector of 64-bit lanes, with C's bit operators
//   sum, add3(a, b, c)           struct { vec lo, hi; }, and in it the count of three cells
//   any_rule_table                   a rule in the form that its circuit for any rule wants
//   load(p)                      *p
//   previous_segments(v, wraps)  v with each segment's bit replaced by that of the one before. The
//                                first gets that of the last if the row wraps, and otherwise 0.
//   next_segments(v, wraps)      likewise, from the one after
#pragma once

#include "kernels/column.h"
#include "kernels/kernel.h"

#define INLINE static inline __attribute__((always_inline))

// The next states of the inner two of four adjacent columns. Taking two at once lets them share
// the gates that depend on b and c alone.
typedef cell_pair circuit(column a, column b, column c, column d, const any_rule_table *table);

// The next state of `row` goes over `above`, left to right.
typedef struct {
    vec *above;
    const vec *row, *below;
    int vectors;
    column before, first, last, beyond; // at -1, 0, vectors - 1 and vectors
} row_walk;

INLINE column read_column(const row_walk *walk, int j)
{
    vec cell = load(&walk->row[j]);
    sum count = add3(walk->above[j], cell, walk->below[j]);
    return (column){count.lo, count.hi, cell};
}

INLINE void join_ends(row_walk *walk, bool wraps)
{
    const column first = walk->first, last = walk->last;
    walk->before = (column){previous_segments(last.lo, wraps), previous_segments(last.hi, wraps)};
    walk->beyond = (column){next_segments(first.lo, wraps), next_segments(first.hi, wraps)};
}

INLINE row_walk start_walk(uint64_t *rows, ptrdiff_t pitch, kernel_shape shape)
{
    vec *above = (vec *)rows;
    row_walk walk = {above, (vec *)(rows + pitch), (vec *)(rows + 2 * pitch), shape.vectors};
    walk.last = read_column(&walk, shape.vectors - 1);
    walk.first = shape.vectors > 1 ? read_column(&walk, 0) : walk.last;
    if (shape.wraps)
        join_ends(&walk, true);
    else
        join_ends(&walk, false);
    return walk;
}

// The integer units have nothing else to do.
INLINE void clear_wall(uint64_t *row, kernel_place wall)
{
    if (wall.word >= 0) row[wall.word] &= ~(UINT64_C(1) << wall.bit);
}

// For j >= 1.
INLINE column column_at(const row_walk *walk, int j)
{
    if (j < walk->vectors - 1) return read_column(walk, j);
    return j < walk->vectors ? walk->last : walk->beyond;
}

INLINE void write_pair(const row_walk *walk, int j, cell_pair pair)
{
    walk->above[j] = pair.b;
    if (j + 1 < walk->vectors) walk->above[j + 1] = pair.c;
}

INLINE void step_rows(uint64_t *rows, ptrdiff_t pitch, int64_t count, kernel_shape shape,
                      circuit *next, const any_rule_table *table)
{
    const int vectors = shape.vectors;
    for (; count > 0; count--, rows += pitch) {
        const row_walk walk = start_walk(rows, pitch, shape);
        column a = walk.before, b = walk.first;
        int j = 0;
        for (; j + 2 < vectors; j += 2) {
            column c = read_column(&walk, j + 1), d = read_column(&walk, j + 2);
            write_pair(&walk, j, next(a, b, c, d, table));
            a = c, b = d;
        }
        if (j + 1 < vectors)
            write_pair(&walk, j, next(a, b, walk.last, walk.beyond, table));
        else
            write_pair(&walk, j, next(a, b, walk.beyond, walk.beyond, table));
        clear_wall(rows, shape.wall);
    }
}

// For a constant length and 32 registers. With no loop along the row, columns stay in the
// registers that they came in, and are summed one pair ahead of their use.
INLINE void step_row_unrolled(const row_walk *walk, circuit *next)
{
    column a = walk->before, b = walk->first, c = column_at(walk, 1), d = column_at(walk, 2);
#pragma GCC unroll 16
    for (int j = 0; j < KERNEL_MAX_VECTORS; j += 2) {
        if (j >= walk->vectors) continue;
        column e = column_at(walk, j + 3), f = column_at(walk, j + 4);
        write_pair(walk, j, next(a, b, c, d, NULL));
        a = c, b = d, c = e, d = f;
    }
}

typedef void row_step(const row_walk *walk);

INLINE void step_rows_of_length(uint64_t *rows, ptrdiff_t pitch, int64_t count, kernel_shape shape,
                                row_step *step_row, int vectors)
{
    shape.vectors = vectors;
    for (; count > 0; count--, rows += pitch) {
        const row_walk walk = start_walk(rows, pitch, shape);
        step_row(&walk);
        clear_wall(rows, shape.wall);
    }
}

// One copy of step_row for each length of row.
INLINE void step_rows_by_length(uint64_t *rows, ptrdiff_t pitch, int64_t count, kernel_shape shape,
                                row_step *step_row)
{
#define ONE(n)                                                                                     \
    case n:                                                                                        \
        step_rows_of_length(rows, pitch, count, shape, step_row, n);                               \
        break;
#define FOUR(n) ONE((n) + 1) ONE((n) + 2) ONE((n) + 3) ONE((n) + 4)
    switch (shape.vectors) {
        FOUR(0) FOUR(4) FOUR(8) FOUR(12) FOUR(16) FOUR(20) FOUR(24) FOUR(28)
    }
#undef FOUR
#undef ONE
}
