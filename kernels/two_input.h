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

#include "kernels/step.h"

INLINE vec conway(sum a, sum b, sum c, vec cell, const rule_table *table)
{
    (void)table;
    sum ones = add3(b.lo, c.lo, a.lo), twos = add3(b.hi, c.hi, a.hi);
    vec odd = ones.hi ^ twos.lo, four = twos.hi ^ (ones.hi & twos.lo);
    return (ones.lo ^ four) & (odd ^ four) & (ones.lo | cell);
}

static void step(uint64_t *rows, ptrdiff_t pitch, int64_t count, int vectors, kernel_rule rule)
{
    if (is_rule(rule, 1 << 3, 1 << 2 | 1 << 3))
        step_rows(rows, pitch, count, vectors, conway, NULL);
    else
        step_any_rule(rows, pitch, count, vectors, rule);
}
