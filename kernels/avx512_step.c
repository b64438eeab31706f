// AVX-512's kernel_step for all cores but Zen 5.
#include "kernels/avx512.h"

#include "kernels/step.h"
#include "kernels/three_input.h"
// These templates need the definitions above.
#include "kernels/avx512_rules.h"
#include "kernels/chosen_gates.h"

void avx512_step_any_rule(uint64_t *rows, ptrdiff_t pitch, int64_t count, kernel_shape shape,
                          life_rule rule)
{
    step_rows_any_rule(rows, pitch, count, shape, rule_gates_of(rule));
}

INLINE void step_row_conway(const row_walk *walk)
{
    step_row_unrolled(walk, conway);
}

void avx512_step(uint64_t *rows, ptrdiff_t pitch, int64_t count, kernel_shape shape, life_rule rule)
{
    step_by_rule(rows, pitch, count, shape, rule, step_row_conway);
}
