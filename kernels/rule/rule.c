// What follows from a rule's table.
#include "kernels/rule/rule.h"

life_rule rule_of_table(const rule_table *table)
{
    return (life_rule){*table};
}

life_rule rule_of_counts(unsigned birth, unsigned survival)
{
    const rule_table table = table_of_counts(birth, survival);
    return rule_of_table(&table);
}

bool rule_is_life_like(life_rule rule)
{
    return table_is_life_like(&rule.table);
}

bool rule_has_counts(life_rule rule, unsigned counts[2])
{
    return table_has_counts(&rule.table, counts);
}

bool rule_has_b0(life_rule rule)
{
    return table_get(&rule.table, 0);
}

bool rule_background_is_alive(life_rule rule, int64_t generation)
{
    return rule_has_b0(rule) && (generation % 2 || table_get(&rule.table, TABLE_CASES - 1));
}

rule_table rule_table_at(life_rule rule, int64_t generation)
{
    if (!rule_has_b0(rule)) return rule.table;
    const int background = rule_background_is_alive(rule, generation) ? TABLE_CASES - 1 : 0;
    const bool next_background = table_get(&rule.table, background);
    rule_table table = {0};
    for (int cells = 0; cells < TABLE_CASES; cells++)
        if (table_get(&rule.table, cells ^ background) != next_background) table_set(&table, cells);
    return table;
}

// Whether one or two cells in a row give birth beyond that row, on any side.
static bool spreads_from_a_side(const rule_table *table)
{
    const rule_table transposed = table_transposed(table);
    for (int cells = 1; cells < 7; cells++)
        for (int shift = 0; shift <= 6; shift += 6)
            if (table_get(table, cells << shift) || table_get(&transposed, cells << shift))
                return true;
    return false;
}

bool rule_is_explosive(life_rule rule)
{
    const rule_table even = rule_table_at(rule, 0), odd = rule_table_at(rule, 1);
    return spreads_from_a_side(&even) && spreads_from_a_side(&odd);
}

// For a front that moves away from the corner in that row and column. Suppose that a birth on the
// first empty diagonal takes all three cells behind it. Two such births side by side then fix the
// neighbours of the cell behind both, but for its corner. If that cell dies either way, the birth
// beyond them lacks a parent. For a Life-like rule this means no B1, B2, S4 and S5.
static bool is_slow_from(const rule_table *table, int row, int col)
{
    const int corner = table_cell(row, col);
    const int behind = corner | table_cell(row, 1) | table_cell(1, col);
    for (int some = (behind - 1) & behind; some; some = (some - 1) & behind)
        if (table_get(table, some)) return false;
    const int around = behind | TABLE_CENTRE | table_cell(row, 2 - col) | table_cell(2 - row, col);
    return !table_get(table, around) && !table_get(table, around ^ corner);
}

bool rule_has_slow_diagonals(life_rule rule)
{
    for (int generation = 0; generation < 2; generation++) {
        const rule_table table = rule_table_at(rule, generation);
        for (int corner = 0; corner < 4; corner++)
            if (!is_slow_from(&table, corner & 2, 2 * (corner & 1))) return false;
    }
    return true;
}
