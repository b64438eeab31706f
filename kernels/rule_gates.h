// Any rule as the truth tables of three gates, each for two values of half a block's total. Their
// inputs are `high` and `odd` of three_input.h's block_total, and the cell.
#pragma once

#include "kernels/kernel.h"

typedef struct {
    uint8_t one_or_three, zero_or_two, two_or_four;
} rule_gates;

// Four entries of a truth table: by whether the total is 2 * half or one more, then by the cell.
static inline unsigned rule_half_table(life_rule rule, int half)
{
    unsigned dead = rule.birth >> 2 * half, alive = rule.survival << 1 >> 2 * half;
    return (dead & 1) | (alive & 1) << 1 | (dead & 2) << 1 | (alive & 2) << 2;
}

static inline rule_gates rule_gates_of(life_rule rule)
{
    return (rule_gates){rule_half_table(rule, 1) | rule_half_table(rule, 3) << 4,
                        rule_half_table(rule, 0) | rule_half_table(rule, 2) << 4,
                        rule_half_table(rule, 2) | rule_half_table(rule, 4) << 4};
}
