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
// This template needs the definitions above.
#include "kernels/avx512_rules.h"

void avx512_step_zen5(uint64_t *rows, ptrdiff_t pitch, int64_t count, kernel_shape shape,
                      life_rule rule)
{
    step_by_rule(rows, pitch, count, shape, rule, step_row_zen5);
}
