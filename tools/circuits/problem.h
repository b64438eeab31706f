// What a circuit has to compute, as truth tables over every input that it can meet.
#pragma once

#include "kernels/rule.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    PROBLEM_MAX_WORDS = 9, // for 4 x 6 x 6 x 4 states of four columns
    PROBLEM_CELL_WORDS = 2,
    PROBLEM_MAX_INPUTS = 10,
    PROBLEM_MAX_OUTPUTS = 2,
    PROBLEM_COMMON_INPUTS = 4, // the first ones, which both cells of a pair see alike
};

// One bit for each case. The last word is filled up with repeated cases.
typedef struct {
    uint64_t word[PROBLEM_MAX_WORDS];
} truth_table;

typedef struct {
    int words, input_count, output_count;
    const char *names[PROBLEM_MAX_INPUTS];
    truth_table inputs[PROBLEM_MAX_INPUTS], outputs[PROBLEM_MAX_OUTPUTS];
} circuit_problem;

// The inner two cells of columns a, b, c and d, as kernels/step.h's `circuit` has them.
circuit_problem problem_of_pair(life_rule rule);

// Either of those cells, from the inner columns, the outer one on its side, and its own state.
circuit_problem problem_of_cell(life_rule rule);
