// Template: any rule, where an instruction has its table built in. The including file has step.h
// and three_input.h, with rule_gates as its any_rule_table.
//
// A gate whose table is known only at run time is a jump to the right one of 256 instructions. The
// jump is always the same, and costs less than further logic. See meson.build before using clang.
#pragma once

#include "kernels/rule_gates.h"

#define CASE4(n) CASE(4 * (n)) CASE(4 * (n) + 1) CASE(4 * (n) + 2) CASE(4 * (n) + 3)
#define CASE16(n) CASE4(4 * (n)) CASE4(4 * (n) + 1) CASE4(4 * (n) + 2) CASE4(4 * (n) + 3)
#define CASE64(n) CASE16(4 * (n)) CASE16(4 * (n) + 1) CASE16(4 * (n) + 2) CASE16(4 * (n) + 3)

INLINE cell_pair chosen_pair(block_total b, block_total c, cell_pair cells, uint8_t table)
{
#define CASE(n)                                                                                    \
    case n: return (cell_pair){GATE(b.high, b.odd, cells.b, n), GATE(c.high, c.odd, cells.c, n)};
    switch (table) {
        CASE64(0) CASE64(1) CASE64(2) CASE64(3)
    }
#undef CASE
    __builtin_unreachable();
}

INLINE cell_pair any_rule(column a, column b, column c, column d, const any_rule_table *table)
{
    const block_total left = total_of_block(a, b, c), right = total_of_block(d, c, b);
    const cell_pair cells = {b.cell, c.cell};
    const cell_pair low = chosen_pair(left, right, cells, table->zero_or_two);
    const cell_pair high = chosen_pair(left, right, cells, table->two_or_four);
    const cell_pair even = {if_even_half(left, low.b, high.b), if_even_half(right, low.c, high.c)};
    const cell_pair odd = chosen_pair(left, right, cells, table->one_or_three);
    return (cell_pair){by_half(left, even.b, odd.b), by_half(right, even.c, odd.c)};
}

typedef struct {
    vec at[4];
} cell_four;

// The cells are read again each time, since there are no registers left for them.
INLINE cell_four chosen_four(const block_total total[4], const vec *cells, uint8_t table)
{
    __asm__ volatile("" ::: "memory");
#define ONE(i, n) GATE(total[i].high, total[i].odd, cells[i], n)
#define CASE(n)                                                                                    \
    case n: return (cell_four){{ONE(0, n), ONE(1, n), ONE(2, n), ONE(3, n)}};
    switch (table) {
        CASE64(0) CASE64(1) CASE64(2) CASE64(3)
    }
#undef CASE
#undef ONE
    __builtin_unreachable();
}

#define EACH_OF_FOUR _Pragma("GCC unroll 4") for (int i = 0; i < 4; i++)

// As any_rule, with half the jumps. The columns are those from j - 1 to j + 4.
INLINE void step_four(const row_walk *walk, int j, const column c[6], rule_gates table)
{
    const block_total total[] = {total_of_block(c[0], c[1], c[2]), total_of_block(c[3], c[2], c[1]),
                                 total_of_block(c[2], c[3], c[4]),
                                 total_of_block(c[5], c[4], c[3])};
    cell_four even = chosen_four(total, walk->row + j, table.zero_or_two);
    const cell_four high = chosen_four(total, walk->row + j, table.two_or_four);
    EACH_OF_FOUR
    {
        vec merged = if_even_half(total[i], even.at[i], high.at[i]);
        HOLD(merged); // which frees two registers
        even.at[i] = merged;
    }
    const cell_four odd = chosen_four(total, walk->row + j, table.one_or_three);
    EACH_OF_FOUR walk->above[j + i] = by_half(total[i], even.at[i], odd.at[i]);
}

INLINE void step_rows_any_rule(uint64_t *rows, ptrdiff_t pitch, int64_t count, kernel_shape shape,
                               rule_gates table)
{
    for (; count > 0; count--, rows += pitch) {
        const row_walk walk = start_walk(rows, pitch, shape);
        column c[6] = {walk.before, walk.first};
        int j = 0;
        for (; j + 4 < shape.vectors; j += 4) {
            EACH_OF_FOUR c[2 + i] = read_column(&walk, j + 1 + i);
            step_four(&walk, j, c, table);
            c[0] = c[4], c[1] = c[5];
        }
        for (; j < shape.vectors; j += 2) {
            c[2] = column_at(&walk, j + 1), c[3] = column_at(&walk, j + 2);
            write_pair(&walk, j, any_rule(c[0], c[1], c[2], c[3], &table));
            c[0] = c[2], c[1] = c[3];
        }
        clear_wall(rows, shape.wall);
    }
}
