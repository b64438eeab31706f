// Template: kernel_step for instruction sets whose logic has two inputs. The including file defines
// vec, mux, previous_segments and next_segments, as circuit.h and step.h describe them.
#pragma once

typedef struct {
    vec lo, hi;
} sum;

static inline sum add3(vec a, vec b, vec c)
{
    vec differ = a ^ b;
    return (sum){differ ^ c, mux(differ, c, a)};
}

static inline vec load(const vec *p)
{
    return *p;
}

#include "kernels/step.h"

// Found by search, like the circuits in avx512.c. Six gates are shared and nine are each cell's
// own, which with the column sums makes 17 operations a vector.
INLINE vec conway_cell(column outer, column b, column c, vec cell)
{
    vec g0 = b.hi ^ c.hi, g1 = b.lo | c.lo, g2 = g0 | (b.hi ^ g1), g3 = b.lo ^ c.lo, g4 = g0 ^ g1;
    vec odd = outer.lo ^ g3;
    vec may_live = ((cell | odd) & g2) ^ (~g4 & outer.hi);
    return may_live & ~((outer.hi ^ g4) ^ (~g3 & odd));
}

INLINE cell_pair conway(column a, column b, column c, column d, const rule_table *table)
{
    (void)table;
    return (cell_pair){conway_cell(a, b, c, b.cell), conway_cell(d, b, c, c.cell)};
}

static void step(uint64_t *rows, ptrdiff_t pitch, int64_t count, int vectors, kernel_rule rule)
{
    if (is_rule(rule, 1 << 3, 1 << 2 | 1 << 3))
        step_rows(rows, pitch, count, vectors, conway, NULL);
    else
        step_any_rule(rows, pitch, count, vectors, rule);
}
