// Template: kernel_step for one circuit. The including file defines what circuit.h needs, and:
//   previous_segments(v)  v with each segment's bit replaced by that of the one before, or 0
//   next_segments(v)      likewise, from the one after
#pragma once

#include "kernels/circuit.h"

// Writes the next state of `row` over `above`.
INLINE void step_row(vec *restrict above, const vec *restrict row, const vec *restrict below,
                     int vectors, circuit *next, const rule_table *table)
{
    sum b = add3(above[0], row[0], below[0]);
    sum last = add3(above[vectors - 1], row[vectors - 1], below[vectors - 1]);
    sum a = {previous_segments(last.lo), previous_segments(last.hi)};
    sum beyond = {next_segments(b.lo), next_segments(b.hi)};
    int j = 0;
    for (; j + 2 < vectors; j += 2) {
        sum c = add3(above[j + 1], row[j + 1], below[j + 1]);
        sum d = add3(above[j + 2], row[j + 2], below[j + 2]);
        above[j] = next(a, b, c, row[j], table);
        above[j + 1] = next(d, b, c, row[j + 1], table);
        a = c, b = d;
    }
    if (j + 1 == vectors) {
        above[j] = next(a, b, beyond, row[j], table);
    } else {
        above[j] = next(a, b, last, row[j], table);
        above[j + 1] = next(beyond, b, last, row[j + 1], table);
    }
}

INLINE void step_rows(uint64_t *rows, ptrdiff_t pitch, int64_t count, int vectors, circuit *next,
                      const rule_table *table)
{
    for (; count > 0; count--, rows += pitch)
        step_row((vec *)rows, (vec *)(rows + pitch), (vec *)(rows + 2 * pitch), vectors, next,
                 table);
}

INLINE void step_any_rule(uint64_t *rows, ptrdiff_t pitch, int64_t count, int vectors,
                          kernel_rule rule)
{
    rule_table table;
    rule_table_fill(&table, rule);
    step_rows(rows, pitch, count, vectors, any_rule, &table);
}
