#include "cli/sync/work.h"

#include "base/text/duration.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <xxhash.h>

static bool skip(const char **text, const char *prefix)
{
    if (strncmp(*text, prefix, strlen(prefix)) != 0) return false;
    *text += strlen(prefix);
    return true;
}

bool work_parse(const char *name, const char *text, sync_work *work, halolife_error *error)
{
    *work = (sync_work){WORK_NONE};
    if (strcmp(text, "none") == 0) return true;
    if (skip(&text, "busy:"))
        work->kind = WORK_BUSY;
    else if (skip(&text, "sleep:"))
        work->kind = WORK_SLEEP;
    else
        return error_invalid(
            error, "%s must be none, busy:T, sleep:T, busy:exp:T or sleep:exp:T, not '%s'", name,
            text);
    work->random = skip(&text, "exp:");
    return duration_parse(name, text, 0, &work->microseconds, error);
}

config_words work_name(const sync_work *work)
{
    config_words words = {"none"};
    if (work->kind != WORK_NONE)
        snprintf(words.text, sizeof words.text, "%s:%s%.40s",
                 work->kind == WORK_BUSY ? "busy" : "sleep", work->random ? "exp:" : "",
                 duration_us(work->microseconds).text);
    return words;
}

// Depends on the seed, the asset and the time alone, so on any ranks and at any delay it's the
// same.
static double cost_in_seconds(const sync_work *work, int64_t time)
{
    double mean = 1e-6 * (double)work->microseconds;
    if (!work->random) return mean;
    int64_t key[] = {work->asset, time};
    uint64_t bits = XXH3_64bits_withSeed(key, sizeof key, work->seed);
    return -mean * log1p(-0x1p-53 * (double)(bits >> 11));
}

// The thread's own, so that a step isn't cheaper for having been kept off the CPU.
static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

halolife_sync_outcome work_step(void *context, int64_t time, halolife_error *error)
{
    (void)error;
    const sync_work *work = context;
    if (work->kind == WORK_BUSY) {
        double end = cpu_seconds() + cost_in_seconds(work, time);
        while (cpu_seconds() < end) continue;
    } else if (work->kind == WORK_SLEEP) {
        double seconds, fraction = modf(cost_in_seconds(work, time), &seconds);
        struct timespec rest = {(time_t)seconds, (long)(fraction * 1e9)};
        while (nanosleep(&rest, &rest) != 0 && errno == EINTR) continue;
    }
    return HALOLIFE_SYNC_CONTINUE;
}
