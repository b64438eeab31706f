// Built for the plainest CPU of its architecture, since it runs before anything is known.
#include "kernels/kernel.h"

#include <string.h>

const char *const kernel_names[KERNEL_KINDS] = {"avx512", "avx2", "neon", "portable", "reference"};

const life_kernel *kernel_find(const char *name)
{
    const life_kernel *usable[KERNEL_KINDS] = {&kernel_reference, &kernel_portable};
    int count = 2;
#if defined(__x86_64__)
    // These also ask whether the operating system saves the wide registers.
    if (__builtin_cpu_supports("avx2")) usable[count++] = &kernel_avx2;
    if (__builtin_cpu_supports("avx512f")) usable[count++] = &kernel_avx512;
#elif defined(__aarch64__)
    usable[count++] = &kernel_neon;
#endif
    for (int i = 0; i < count; i++)
        if (strcmp(usable[i]->name, name) == 0) return usable[i];
    return NULL;
}
