// On AMD's Zen 5, a 512-bit store holds up logic of three inputs, while that of two runs on. So
// these steps spend more operations than those of avx512_step.c, and fewer of them have three
// inputs.
#define HAS_ADD3
#include "kernels/avx512.h"

static inline sum add3(vec a, vec b, vec c)
{
    vec differ = a ^ b;
    __asm__("" : "+v"(differ)); // or the compiler makes one operation of the two
    const vec lo = differ ^ c;
    return (sum){lo, GATE(differ, b, lo, 0x5c)};
}

#include "kernels/step.h"
#include "kernels/three_input.h"
#include "kernels/zen5.h"

void avx512_step_zen5(uint64_t *rows, ptrdiff_t pitch, int64_t count, kernel_shape shape,
                      kernel_rule rule)
{
    if (kernel_is_rule(rule, KERNEL_CONWAY))
        step_rows_by_length(rows, pitch, count, shape, step_row_zen5);
    else if (kernel_is_rule(rule, KERNEL_HIGHLIFE))
        step_rows(rows, pitch, count, shape, highlife, NULL);
    else if (kernel_is_rule(rule, KERNEL_DAY_AND_NIGHT))
        step_rows(rows, pitch, count, shape, day_and_night, NULL);
    else
        avx512_step_any_rule(rows, pitch, count, shape, rule);
}
