// The dummy assets of `halolife sync`, whose steps only take time.
#pragma once

#include "sync/config.h"

#include <stdalign.h>

typedef struct {
    enum { WORK_NONE, WORK_BUSY, WORK_SLEEP } kind;
    bool random; // exponential, with the cost as its mean
    int64_t microseconds;
} sync_work;

// Reads none, busy:T, sleep:T, busy:exp:T or sleep:exp:T.
bool work_parse(const char *name, const char *text, sync_work *work, halolife_error *error);
config_words work_name(const sync_work *work); // the inverse of work_parse

typedef struct {
    alignas(CACHE_LINES) sync_work work;
    uint64_t seed;
    int64_t number, step; // the number is job-wide

    // With --ring, the asset sends its time to the next, and checks what it gets from its source.
    int64_t delay, source, source_step;
    double received, sent;
} work_asset;

// Declares the asset's two ports for --ring. `index` is its place on this rank.
void work_connect_ring(halolife_sync *sync, int index, work_asset *asset);

// The on_step callbacks without and with --ring. The context is a work_asset.
halolife_sync_outcome work_step(void *context, int64_t time, halolife_error *error);
halolife_sync_outcome work_step_in_ring(void *context, int64_t time, halolife_error *error);
