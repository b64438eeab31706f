// Template: a row of B3/S23 for avx512_zen5.c. The including file has step.h, and defines GATE and
// HOLD as avx512.h does.
//
// A pair of cells takes 18 operations, of which 10 have three inputs. They are interleaved with
// those of the pairs around it, in the order that ran fastest.
#pragma once

#include "kernels/step.h"

// Of one column. Those that a pair shares belong to its left one.
typedef struct {
    vec cell, differ, lo, hi;
    vec s0, s1, s2, s3;
    vec g0, g1, g2, next;
} column_signals;

// Gives a signal of column x, which is so many ahead of j, if it is from `first` up to `end`.
#define GIVE(ahead, first, end, signal, value)                                                     \
    for (int x = j + (ahead); x == j + (ahead) && x >= (first) && x < (end); x++) {                \
        vec given = value;                                                                         \
        HOLD(given);                                                                               \
        s[x].signal = given;                                                                       \
    }
#define SUM(ahead, signal, value) GIVE(ahead, 1, walk->vectors - 1, signal, value)
#define RULE(ahead, signal, value) GIVE(ahead, 0, walk->vectors, signal, value)

INLINE void write_next(const row_walk *walk, const column_signals *s, int x)
{
    if (x >= 0 && x < walk->vectors) walk->above[x] = s[x].next;
}

// For an even j. The circuit comes from the first search in docs/internals/circuits.md.
INLINE void zen5_round(const row_walk *walk, column_signals *s, int j)
{
    SUM(2, cell, walk->row[x])
    SUM(2, differ, s[x].cell ^ walk->above[x])
    SUM(2, lo, s[x].differ ^ walk->below[x])
    RULE(-2, g0, GATE(s[x - 1].hi, s[x].s3, s[x].s1, 0x7c))
    SUM(2, hi, GATE(s[x].differ, s[x].lo, s[x].cell, 0x3a))
    RULE(-2, g1, s[x].cell | s[x].g0)
    RULE(-2, g2, GATE(s[x].g1, s[x].s2, s[x - 1].lo, 0xd4))
    RULE(-2, next, GATE(s[x].g2, s[x].s1, s[x].g0, 0x58))
    write_next(walk, s, j - 2);
    SUM(5, differ, s[x].cell ^ walk->above[x])
    RULE(-1, g0, GATE(s[x - 1].s3, s[x + 1].hi, s[x - 1].s1, 0x7c))
    RULE(-1, g1, s[x].cell | s[x].g0)
    RULE(0, s0, s[x + 1].hi ^ s[x].hi)
    RULE(0, s3, GATE(s[x].s0, s[x].lo, s[x].s2, 0x1e))
    RULE(0, s1, GATE(s[x].hi, s[x + 1].hi, s[x + 1].lo, 0x17))
    SUM(5, lo, s[x].differ ^ walk->below[x])
    SUM(5, hi, GATE(s[x].differ, s[x].cell, s[x].lo, 0x5c))
    RULE(-1, g2, GATE(s[x].g1, s[x + 1].lo, s[x - 1].s2, 0xb2))
    RULE(-1, next, GATE(s[x].g2, s[x - 1].s1, s[x].g0, 0x58))
    RULE(2, s2, s[x].lo ^ s[x + 1].lo)
    write_next(walk, s, j - 1);
    SUM(7, cell, walk->row[x])
}

#undef RULE
#undef SUM
#undef GIVE

INLINE void set_column(column_signals *s, column c)
{
    s->cell = c.cell, s->lo = c.lo, s->hi = c.hi;
}

// For a constant length, which turns the array into registers.
INLINE void step_row_zen5(const row_walk *walk)
{
    column_signals all[1 + KERNEL_MAX_VECTORS + 1], *s = all + 1;
    set_column(&s[-1], walk->before);
    set_column(&s[0], walk->first);
    set_column(&s[walk->vectors - 1], walk->last);
    set_column(&s[walk->vectors], walk->beyond);
#pragma GCC unroll 32
    for (int j = -6; j <= KERNEL_MAX_VECTORS; j += 2) zen5_round(walk, s, j);
}
