// AVX-512's kernel_step for all cores but Zen 5.
#include "kernels/avx512.h"

#include "kernels/step.h"
#include "kernels/three_input.h"
// It needs what those define.
#include "kernels/chosen_gates.h"

void avx512_step_any_rule(uint64_t *rows, ptrdiff_t pitch, int64_t count, kernel_shape shape,
                          kernel_rule rule)
{
    step_rows_any_rule(rows, pitch, count, shape, rule_gates_of(rule));
}

INLINE void step_row_conway(const row_walk *walk)
{
    step_row_unrolled(walk, conway);
}

void avx512_step(uint64_t *rows, ptrdiff_t pitch, int64_t count, kernel_shape shape,
                 kernel_rule rule)
{
    if (kernel_is_rule(rule, KERNEL_CONWAY))
        step_rows_by_length(rows, pitch, count, shape, step_row_conway);
    else if (kernel_is_rule(rule, KERNEL_HIGHLIFE))
        step_rows(rows, pitch, count, shape, highlife, NULL);
    else if (kernel_is_rule(rule, KERNEL_DAY_AND_NIGHT))
        step_rows(rows, pitch, count, shape, day_and_night, NULL);
    else
        avx512_step_any_rule(rows, pitch, count, shape, rule);
}
