// Every kernel that this CPU runs, against the reference.
#include "tests/kernels/check.h"

#include <criterion/criterion.h>
#include <string.h>

TestSuite(kernels, .timeout = 240);

Test(kernels, agree_with_the_reference)
{
    cr_assert(kernel_find("portable"));
    for (int i = 0; i < KERNEL_KINDS; i++) {
        const life_kernel *kernel = kernel_find(kernel_name(i));
        check_fault fault;
        if (kernel) cr_expect(check_kernel(kernel, &fault), "%s", fault.text);
    }
}

#ifdef __x86_64__
// kernel_find gives only one of them.
Test(kernels, both_for_avx512_agree_with_the_reference)
{
    const life_kernel *both[] = {&kernel_avx512, &kernel_avx512_zen5};
    for (int i = 0; i < 2 && kernel_find("avx512"); i++) {
        check_fault fault;
        cr_expect(check_kernel(both[i], &fault), "%d: %s", i, fault.text);
    }
}
#endif

static void step_with_a_flaw(uint64_t *rows, ptrdiff_t pitch, int64_t count, kernel_shape shape,
                             life_rule rule)
{
    kernel_portable.step(rows, pitch, count, shape, rule);
    if (shape.vectors == 31) rows[0] ^= 1;
}

Test(kernels, one_wrong_cell_is_noticed)
{
    life_kernel flawed = kernel_portable;
    flawed.step = step_with_a_flaw;
    check_fault fault;
    cr_assert_not(check_kernel(&flawed, &fault));
    cr_expect(strstr(fault.text, "step is wrong with 31 vectors"), "%s", fault.text);
}
