// The options of `halolife sync`.
#pragma once

#include "cli/args.h"
#include "cli/sync/work.h"

enum { SYNC_MAX_LIST = 1024 };

typedef struct {
    halolife_sync_config config; // its core step is never 0
    const char *advance;         // "look-ahead" or "classic"
    const char *timeline;
    int64_t assets, duration;
    int64_t ring; // the delay of the ring's connections, or -1 for no ring
    int64_t steps[SYNC_MAX_LIST];
    sync_work works[SYNC_MAX_LIST];
    int step_count, work_count; // each is at most `assets`
    uint64_t seed;
    bool json;
} sync_options;

extern const args_syntax sync_syntax;

// Collective. Also refuses ranks that were given different options.
bool sync_options_parse(const cli_job *job, int argc, char **argv, sync_options *options,
                        halolife_error *error);
