#include "tools/circuits/plain_gates.h"

#include "kernels/rule_gates.h"

typedef uint64_t vec __attribute__((vector_size(8 * PLAIN_GATES_LANES), may_alias));
typedef struct {
    vec lo, hi;
} sum;
typedef rule_gates any_rule_table;

#define HOLD(v) (void)(v)

static __attribute__((noinline)) vec GATE(vec a, vec b, vec c, unsigned table)
{
    vec value = {0};
    for (int entry = 0; entry < 8; entry++)
        if (table >> entry & 1)
            value |= (entry & 4 ? a : ~a) & (entry & 2 ? b : ~b) & (entry & 1 ? c : ~c);
    return value;
}

static vec load(const vec *p)
{
    return *p;
}

static sum add3(vec a, vec b, vec c)
{
    return (sum){a ^ b ^ c, (a & b) | (c & (a | b))};
}

#define previous_segments(v, wraps) ((void)(wraps), v)
#define next_segments(v, wraps) ((void)(wraps), v)

#include "kernels/step.h"
#include "kernels/three_input.h"
#include "kernels/zen5.h"
// This template needs the definitions above.
#include "kernels/chosen_gates.h"

void plain_gates_step(uint64_t *rows, ptrdiff_t pitch, int64_t count, kernel_shape shape,
                      life_rule rule)
{
    if (rule_equal(rule, RULE_CONWAY))
        step_rows(rows, pitch, count, shape, conway, NULL);
    else if (rule_equal(rule, RULE_HIGHLIFE))
        step_rows(rows, pitch, count, shape, highlife, NULL);
    else if (rule_equal(rule, RULE_DAY_AND_NIGHT))
        step_rows(rows, pitch, count, shape, day_and_night, NULL);
    else
        step_rows_any_rule(rows, pitch, count, shape, rule_gates_of(rule));
}

void plain_gates_step_zen5(uint64_t *rows, ptrdiff_t pitch, int64_t count, kernel_shape shape,
                           life_rule rule)
{
    (void)rule;
    step_rows_of_length(rows, pitch, count, shape, step_row_zen5, PLAIN_GATES_VECTORS);
}
