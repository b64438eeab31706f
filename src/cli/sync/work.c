#include "cli/sync/work.h"

#include "base/integer.h"
#include "base/text/scan.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <xxhash.h>

bool work_parse(const char *name, const char *text, sync_work *work, halolife_error *error)
{
    *work = (sync_work){WORK_NONE};
    if (strcmp(text, "none") == 0) return true;
    if (scan_prefix(&text, "busy:"))
        work->kind = WORK_BUSY;
    else if (scan_prefix(&text, "sleep:"))
        work->kind = WORK_SLEEP;
    else
        return error_invalid(
            error, "%s must be none, busy:T, sleep:T, busy:exp:T or sleep:exp:T, not '%s'", name,
            text);
    work->random = scan_prefix(&text, "exp:");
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

// The cost depends only on the seed, the asset and the time, so ranks and delays don't change it.
static double cost_in_seconds(const work_asset *asset, int64_t time)
{
    double mean = 1e-6 * (double)asset->work.microseconds;
    if (!asset->work.random) return mean;
    int64_t key[] = {asset->number, time};
    uint64_t bits = XXH3_64bits_withSeed(key, sizeof key, asset->seed);
    return -mean * log1p(-0x1p-53 * (double)(bits >> 11));
}

// A busy step counts the thread's CPU time, so being descheduled doesn't make it cheaper.
static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

halolife_sync_outcome work_step(void *context, int64_t time, halolife_error *error)
{
    (void)error;
    const work_asset *asset = context;
    if (asset->work.kind == WORK_BUSY) {
        double end = cpu_seconds() + cost_in_seconds(asset, time);
        while (cpu_seconds() < end) continue;
    } else if (asset->work.kind == WORK_SLEEP) {
        double seconds, fraction = modf(cost_in_seconds(asset, time), &seconds);
        struct timespec rest = {(time_t)seconds, (long)(fraction * 1e9)};
        while (nanosleep(&rest, &rest) != 0 && errno == EINTR) continue;
    }
    return HALOLIFE_SYNC_CONTINUE;
}

void work_connect_ring(halolife_sync *sync, int index, work_asset *asset)
{
    char own[32], source[32];
    snprintf(own, sizeof own, "asset %" PRId64, asset->number);
    snprintf(source, sizeof source, "asset %" PRId64, asset->source);
    halolife_sync_output(sync, index, own, NULL, &asset->sent, sizeof asset->sent);
    halolife_sync_input(sync, index, own, NULL, &asset->received, sizeof asset->received);
    halolife_sync_connect(sync, source, own, asset->delay);
}

halolife_sync_outcome work_step_in_ring(void *context, int64_t time, halolife_error *error)
{
    work_asset *asset = context;
    const int64_t limit = max64(time - asset->step - asset->delay, 0);
    const int64_t stamp = limit - limit % asset->source_step;
    if (asset->received != (double)stamp) {
        error_set(error, HALOLIFE_FAILED,
                  "it got the sample of %.0fus, and not that of %" PRId64 "us", asset->received,
                  stamp);
        return HALOLIFE_SYNC_FAILED;
    }
    asset->sent = (double)time;
    return work_step(asset, time, error);
}
