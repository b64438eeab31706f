// What a step of `halolife sync` costs.
#pragma once

#include "sync/config.h"

typedef struct {
    enum { WORK_NONE, WORK_BUSY, WORK_SLEEP } kind;
    bool random; // exponential, with the cost as its mean
    int64_t microseconds;
    uint64_t seed;
    int64_t asset;
} sync_work;

// Reads none, busy:T, sleep:T, busy:exp:T or sleep:exp:T.
bool work_parse(const char *name, const char *text, sync_work *work, halolife_error *error);
config_words work_name(const sync_work *work); // in that form

// An on_step, with a sync_work as its context.
halolife_sync_outcome work_step(void *context, int64_t time, halolife_error *error);
