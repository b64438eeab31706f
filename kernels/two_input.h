// Template: kernel_step and kernel_advance for instruction sets whose logic has two inputs. The
// including file defines vec, previous_segments and next_segments, as step.h describes them, what
// tile_step.h asks for, and:
//   mux(pick, one, zero)  the bits of `one` where `pick` is set, and elsewhere those of `zero`
#pragma once

typedef struct {
    vec lo, hi;
} sum;

// A rule as vectors of all zeros or all ones, by the live cells of a 3 x 3 block, centre included.
typedef struct {
    vec if_alive[10], if_dead[10];
} any_rule_table;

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
#include "kernels/tile_step.h"

// Found by search, as docs/internals/circuits.md tells. Six gates are shared and nine are each
// cell's own, which with the column sums makes 17 operations a vector.
INLINE vec conway_cell(column outer, column b, column c, vec cell)
{
    vec g0 = b.hi ^ c.hi, g1 = b.lo | c.lo, g2 = g0 | (b.hi ^ g1), g3 = b.lo ^ c.lo, g4 = g0 ^ g1;
    vec odd = outer.lo ^ g3;
    vec may_live = ((cell | odd) & g2) ^ (~g4 & outer.hi);
    return may_live & ~((outer.hi ^ g4) ^ (~g3 & odd));
}

INLINE cell_pair conway(column a, column b, column c, column d, const any_rule_table *table)
{
    (void)table;
    return (cell_pair){conway_cell(a, b, c, b.cell), conway_cell(d, b, c, c.cell)};
}

// The next state if the block's total is `even`, or where `odd` is set, one more.
INLINE vec look_up(const any_rule_table *table, int even, vec odd, vec cell)
{
    return mux(odd, mux(cell, table->if_alive[even + 1], table->if_dead[even + 1]),
               mux(cell, table->if_alive[even], table->if_dead[even]));
}

INLINE vec any_rule_cell(column outer, column b, column c, vec cell, const any_rule_table *table)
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

INLINE cell_pair any_rule(column a, column b, column c, column d, const any_rule_table *table)
{
    return (cell_pair){any_rule_cell(a, b, c, b.cell, table),
                       any_rule_cell(d, b, c, c.cell, table)};
}

INLINE void fill_table(any_rule_table *table, life_rule rule)
{
    for (int total = 0; total < 10; total++) {
        table->if_alive[total] = (vec){0} - (uint64_t)(rule.survival << 1 >> total & 1);
        table->if_dead[total] = (vec){0} - (uint64_t)(rule.birth >> total & 1);
    }
}

static void step(uint64_t *rows, ptrdiff_t pitch, int64_t count, kernel_shape shape, life_rule rule)
{
    if (rule_equal(rule, RULE_CONWAY)) {
        step_rows(rows, pitch, count, shape, conway, NULL);
        return;
    }
    any_rule_table table;
    fill_table(&table, rule);
    step_rows(rows, pitch, count, shape, any_rule, &table);
}

static unsigned advance(tile_cells *next, const tile_window *window, tile_pass *pass,
                        life_rule rule)
{
    if (rule_equal(rule, RULE_CONWAY)) return advance_tile(next, window, pass, conway, NULL);
    any_rule_table table;
    fill_table(&table, rule);
    return advance_tile(next, window, pass, any_rule, &table);
}
