#include "tools/circuits/problem.h"

static bool next_state(life_rule rule, int total, int cell)
{
    return (cell ? rule.survival : rule.birth) >> (total - cell) & 1;
}

static bool can_hold(int count, int cell)
{
    return cell <= count && count <= cell + 2;
}

static void set_case(truth_table *table, int index, bool value)
{
    table->word[index / 64] |= (uint64_t)value << index % 64;
}

static void set_count(truth_table inputs[2], int index, int count)
{
    set_case(&inputs[0], index, count & 1);
    set_case(&inputs[1], index, count >> 1);
}

circuit_problem problem_of_pair(life_rule rule)
{
    circuit_problem problem = {
        .words = PROBLEM_MAX_WORDS,
        .input_count = 10,
        .output_count = 2,
        .names = {"b.lo", "b.hi", "c.lo", "c.hi", "a.lo", "a.hi", "d.lo", "d.hi", "b.cell",
                  "c.cell"},
    };
    for (int state = 0, index = 0; index < 64 * problem.words; state++) {
        const int b = state & 3, c = state >> 2 & 3, a = state >> 4 & 3, d = state >> 6 & 3;
        const int cell_b = state >> 8 & 1, cell_c = state >> 9 & 1;
        if (!can_hold(b, cell_b) || !can_hold(c, cell_c)) continue;
        for (int i = 0; i < 8; i += 2) set_count(&problem.inputs[i], index, state >> i & 3);
        set_case(&problem.inputs[8], index, cell_b);
        set_case(&problem.inputs[9], index, cell_c);
        set_case(&problem.outputs[0], index, next_state(rule, a + b + c, cell_b));
        set_case(&problem.outputs[1], index++, next_state(rule, b + c + d, cell_c));
    }
    return problem;
}

circuit_problem problem_of_cell(life_rule rule)
{
    circuit_problem problem = {
        .words = PROBLEM_CELL_WORDS,
        .input_count = 7,
        .output_count = 1,
        .names = {"b.lo", "b.hi", "c.lo", "c.hi", "outer.lo", "outer.hi", "cell"},
    };
    for (int state = 0, index = 0; index < 64 * problem.words; state++) {
        const int b = state & 3, c = state >> 2 & 3, outer = state >> 4 & 3, cell = state >> 6 & 1;
        if (!can_hold(b, cell) && !can_hold(c, cell)) continue;
        for (int i = 0; i < 6; i += 2) set_count(&problem.inputs[i], index, state >> i & 3);
        set_case(&problem.inputs[6], index, cell);
        set_case(&problem.outputs[0], index++, next_state(rule, outer + b + c, cell));
    }
    return problem;
}
