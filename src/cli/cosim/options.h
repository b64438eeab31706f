// The options of `halolife cosim`.
#pragma once

#include "cli/args.h"

#include <halolife/sync.h>

typedef struct {
    const char *scenario, *output;
    halolife_sync_config config; // with a max delay of -1 for the default
    int64_t duration;            // or 0
    bool fmu_log, json;
} cosim_options;

extern const args_syntax cosim_syntax;

// Collective. Also refuses ranks that were given different options.
bool cosim_options_parse(const cli_job *job, int argc, char **argv, cosim_options *options,
                         halolife_error *error);
