// Checks every kernel that runs here, and prints their names. For where there is no Criterion.
#include "tests/kernels/check.h"

#include <stdio.h>

int main(void)
{
    for (int i = 0; i < KERNEL_KINDS; i++) {
        const life_kernel *kernel = kernel_find(kernel_name(i));
        if (!kernel) continue;
        check_fault fault;
        bool right = check_kernel(kernel, &fault);
        puts(right ? kernel->name : fault.text);
        if (!right) return 1;
    }
}
