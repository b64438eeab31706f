// Preloaded into halolife, this makes the monotonic clock run a quarter too fast.
#include <dlfcn.h>
#include <stdint.h>
#include <time.h>

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    static _Atomic(__typeof__(clock_gettime) *) real;
    if (!real) real = dlsym(RTLD_NEXT, "clock_gettime");
    const int result = real(clock_id, tp);
    if (clock_id != CLOCK_MONOTONIC) return result;
    const int64_t second = 1000000000, now = tp->tv_sec * second + tp->tv_nsec;
    const int64_t shown = now + now / 4;
    *tp = (struct timespec){shown / second, shown % second};
    return result;
}
