#include "cli/sync/ring.h"

#include "base/integer.h"

#include <inttypes.h>
#include <stdio.h>

ring_asset ring_place(const sync_options *options, int64_t number)
{
    const int64_t source = (number + options->assets - 1) % options->assets;
    ring_asset asset = {options->works[number % options->work_count],
                        options->steps[number % options->step_count], options->ring, source,
                        options->steps[source % options->step_count]};
    asset.work.seed = options->seed;
    asset.work.asset = number;
    return asset;
}

void ring_connect(halolife_sync *sync, int index, ring_asset *asset)
{
    char own[32], source[32];
    snprintf(own, sizeof own, "asset %" PRId64, asset->work.asset);
    snprintf(source, sizeof source, "asset %" PRId64, asset->source);
    halolife_sync_output(sync, index, own, NULL, &asset->sent, sizeof asset->sent);
    halolife_sync_input(sync, index, own, NULL, &asset->received, sizeof asset->received);
    halolife_sync_connect(sync, source, own, asset->delay);
}

halolife_sync_outcome ring_step(void *context, int64_t time, halolife_error *error)
{
    ring_asset *asset = context;
    const int64_t limit = max64(time - asset->step - asset->delay, 0);
    const int64_t stamp = limit - limit % asset->source_step;
    if (asset->received != (double)stamp) {
        error_set(error, HALOLIFE_FAILED,
                  "it got the sample of %.0fus, and not that of %" PRId64 "us", asset->received,
                  stamp);
        return HALOLIFE_SYNC_FAILED;
    }
    asset->sent = (double)time;
    return work_step(&asset->work, time, error);
}
