// An asset of `halolife sync`. With --ring, it sends its time to the next, which checks it.
#pragma once

#include "cli/sync/options.h"

#include <stdalign.h>

typedef struct {
    alignas(CACHE_LINES) sync_work work; // first, so that the asset is a context for work_step too
    int64_t step, delay;
    int64_t source, source_step;
    double received, sent;
} ring_asset;

// The asset with that number in the job.
ring_asset ring_place(const sync_options *options, int64_t number);

void ring_connect(halolife_sync *sync, int index, ring_asset *asset);

// An on_step.
halolife_sync_outcome ring_step(void *context, int64_t time, halolife_error *error);
