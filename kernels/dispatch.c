// Built for the plainest CPU of its architecture, since it runs before anything is known.
#include "kernels/kernel.h"

#include <string.h>

#if defined(__x86_64__)
// This also asks whether the operating system saves the wide registers.
#define ON_X86(feature, kernel) (__builtin_cpu_supports(feature) ? (kernel) : NULL)
// No earlier core of AMD has this extension, and older compilers don't know the core's name.
#define IS_ZEN5 (__builtin_cpu_is("amd") && __builtin_cpu_supports("avx512vp2intersect"))
#else
#define ON_X86(feature, kernel) NULL
#endif

#if defined(__aarch64__)
#define ON_ARM(kernel) (kernel)
#else
#define ON_ARM(kernel) NULL
#endif

typedef struct {
    const char *name;
    const life_kernel *usable;
} kernel_entry;

static kernel_entry entry(int kind)
{
    const kernel_entry list[] = {
        {"avx512", ON_X86("avx512f", IS_ZEN5 ? &kernel_avx512_zen5 : &kernel_avx512)},
        {"avx2", ON_X86("avx2", &kernel_avx2)},
        {"neon", ON_ARM(&kernel_neon)},
        {"portable", &kernel_portable},
        {"reference", &kernel_reference},
    };
    _Static_assert(sizeof list / sizeof *list == KERNEL_KINDS, "one entry for each kind");
    return list[kind];
}

const char *kernel_name(int kind)
{
    return entry(kind).name;
}

const life_kernel *kernel_find(const char *name)
{
    for (int kind = 0; kind < KERNEL_KINDS; kind++)
        if (strcmp(name, kernel_name(kind)) == 0) return entry(kind).usable;
    return NULL;
}
