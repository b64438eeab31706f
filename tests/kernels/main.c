// Checks every kernel that runs here, in machine code and in C, and prints their names. For where
// there is no Criterion. With an argument, it checks only that kernel's machine code.
#include "kernels/code/target.h"
#include "tests/kernels/check.h"

#include <stdio.h>

static bool passes(const life_kernel *kernel, const code_target *target)
{
    check_fault fault;
    if (check_kernel(kernel, target, &fault)) return true;
    printf("%s in %s, rule %d: %s\n", kernel->name, target ? "machine code" : "C", fault.rule,
           fault.text);
    return false;
}

int main(int argc, char **argv)
{
    for (int i = 0; i < KERNEL_KINDS; i++) {
        const life_kernel *kernel = kernel_find(kernel_name(i));
        if (!kernel || (argc > 1 && strcmp(argv[1], kernel->name) != 0)) continue;
        const code_target *target = kernel_target(kernel);
        // Any AVX-512 CPU runs the code for both kinds of core.
        const code_target *other = target == &target_zen5     ? &target_avx512
                                   : target == &target_avx512 ? &target_zen5
                                                              : NULL;
        if ((target && !passes(kernel, target)) || (other && !passes(kernel, other)) ||
            (argc == 1 && !passes(kernel, NULL)))
            return 1;
        printf("%s%s\n", kernel->name, target == &target_neon_sha3 ? "+sha3" : "");
    }
}
