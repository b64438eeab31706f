// Template: which circuit a rule takes in AVX-512's steps. The including file has avx512.h, step.h
// and three_input.h.
#pragma once

#include "kernels/step.h"

INLINE void step_by_rule(uint64_t *rows, ptrdiff_t pitch, int64_t count, kernel_shape shape,
                         life_rule rule, row_step *conway_row)
{
    if (rule_equal(rule, RULE_CONWAY))
        step_rows_by_length(rows, pitch, count, shape, conway_row);
    else if (rule_equal(rule, RULE_HIGHLIFE))
        step_rows(rows, pitch, count, shape, highlife, NULL);
    else if (rule_equal(rule, RULE_DAY_AND_NIGHT))
        step_rows(rows, pitch, count, shape, day_and_night, NULL);
    else
        avx512_step_any_rule(rows, pitch, count, shape, rule);
}
