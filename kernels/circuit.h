// Template: the logic that turns counts of cells into next states, for all bits of a vector at
// once. The including file defines:
//   vec                  a vector of 64-bit lanes, with C's bit operators
//   sum                  struct { vec lo, hi; }, a count from 0 to 3
//   add3(a, b, c)        the count of three cells
//   mux(pick, one, zero) the bits of `one` where `pick` is set, and elsewhere those of `zero`
#pragma once

#include "kernels/kernel.h"

#define INLINE static inline __attribute__((always_inline))

typedef struct {
    vec lo, hi; // the count of a cell and of those above and below it
    vec cell;
} column;

typedef struct {
    vec b, c;
} cell_pair;

// A rule as vectors of all zeros or all ones, by the live cells of a 3 x 3 block, centre included.
typedef struct {
    vec if_alive[10], if_dead[10];
} rule_table;

// The next states of the inner two of four adjacent columns. Taking two at once lets them share
// the gates that depend on b and c alone.
typedef cell_pair circuit(column a, column b, column c, column d, const rule_table *table);

INLINE void rule_table_fill(rule_table *table, kernel_rule rule)
{
    for (int total = 0; total < 10; total++) {
        table->if_alive[total] = (vec){0} - (uint64_t)(rule.survival << 1 >> total & 1);
        table->if_dead[total] = (vec){0} - (uint64_t)(rule.birth >> total & 1);
    }
}

// The next state if the block's total is `even`, or where `odd` is set, one more.
INLINE vec look_up(const rule_table *table, int even, vec odd, vec cell)
{
    return mux(odd, mux(cell, table->if_alive[even + 1], table->if_dead[even + 1]),
               mux(cell, table->if_alive[even], table->if_dead[even]));
}

INLINE vec any_rule_cell(column outer, column b, column c, vec cell, const rule_table *table)
{
    // total = ones.lo + 2 * (ones.hi + twos.lo) + 4 * twos.hi
    sum ones = add3(b.lo, c.lo, outer.lo), twos = add3(b.hi, c.hi, outer.hi);
    // A total of 0 is a dead cell, which stays dead, and a total of 9 is a live one.
    vec from0 = ones.lo & mux(cell, table->if_alive[1], table->if_dead[1]);
    vec from8 = mux(ones.lo, table->if_alive[9], mux(cell, table->if_alive[8], table->if_dead[8]));
    vec from2 = look_up(table, 2, ones.lo, cell), from4 = look_up(table, 4, ones.lo, cell);
    vec from6 = look_up(table, 6, ones.lo, cell);
    vec one_two = mux(twos.hi, from6, from2);
    vec no_twos = mux(twos.hi, from4, from0), both_twos = mux(twos.hi, from8, from4);
    return mux(ones.hi, mux(twos.lo, both_twos, one_two), mux(twos.lo, one_two, no_twos));
}

INLINE cell_pair any_rule(column a, column b, column c, column d, const rule_table *table)
{
    return (cell_pair){any_rule_cell(a, b, c, b.cell, table),
                       any_rule_cell(d, b, c, c.cell, table)};
}

static inline bool is_rule(kernel_rule rule, unsigned birth, unsigned survival)
{
    return rule.birth == birth && rule.survival == survival;
}
