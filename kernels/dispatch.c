// Built for the plainest CPU of its architecture, since it runs before anything is known.
#include "kernels/code/target.h"

#include <string.h>
#include <sys/auxv.h>

#if defined(__x86_64__)
// This also asks whether the operating system saves the wide registers.
#define ON_X86(feature, kernel) (__builtin_cpu_supports(feature) ? (kernel) : NULL)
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
        {"avx512", ON_X86("avx512f", &kernel_avx512)},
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

const code_target *kernel_target(const life_kernel *kernel)
{
#if defined(__x86_64__)
    // No earlier core of AMD has this extension, and older compilers don't know the core's name.
    const bool zen5 = __builtin_cpu_is("amd") && __builtin_cpu_supports("avx512vp2intersect");
    if (kernel == &kernel_avx512) return zen5 ? &target_zen5 : &target_avx512;
    if (kernel == &kernel_avx2) return &target_avx2;
#elif defined(__aarch64__)
    if (kernel == &kernel_neon)
        return getauxval(AT_HWCAP) & HWCAP_SHA3 ? &target_neon_sha3 : &target_neon;
#endif
    (void)kernel;
    return NULL;
}
