#include "base/os/threads.h"

#include <ctype.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { USUAL_STACK_BYTES = 8 << 20 };

// LLVM's and Intel's OpenMP runtimes have it, and libgomp doesn't.
extern size_t kmp_get_stacksize_s(void) __attribute__((weak));

double threads_default_stack_bytes(void)
{
    pthread_attr_t defaults;
    size_t bytes = 0;
    pthread_attr_init(&defaults);
    pthread_attr_getstacksize(&defaults, &bytes);
    pthread_attr_destroy(&defaults);
    return (double)bytes;
}

void threads_raise_default_stack(void)
{
    pthread_attr_t defaults;
    if (threads_default_stack_bytes() >= USUAL_STACK_BYTES ||
        pthread_getattr_default_np(&defaults) != 0)
        return;
    pthread_attr_setstacksize(&defaults, USUAL_STACK_BYTES);
    pthread_setattr_default_np(&defaults);
    pthread_attr_destroy(&defaults);
}

// A number and then B, K, M or G, where K is the default. 0 if the variable has no such value.
static double stack_variable_bytes(const char *name)
{
    static const char units[] = "BKMG";
    const char *text = getenv(name);
    if (!text) return 0;
    char *end;
    const double number = (double)strtoull(text, &end, 10);
    end += strspn(end, " \t");
    if (!*end) return 1024 * number;
    const char *unit = strchr(units, toupper((unsigned char)*end++));
    return unit && !end[strspn(end, " \t")] ? ldexp(number, 10 * (int)(unit - units)) : 0;
}

double threads_openmp_stack_bytes(void)
{
    if (kmp_get_stacksize_s) return (double)kmp_get_stacksize_s();
    static const char *const variables[] = {"OMP_STACKSIZE", "GOMP_STACKSIZE"};
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        const double bytes = stack_variable_bytes(variables[i]);
        if (bytes > 0) return bytes;
    }
    return threads_default_stack_bytes();
}

bool threads_allocate_at_start(void)
{
    return kmp_get_stacksize_s != NULL;
}
