// The options of `halolife cosim`.
#pragma once

#include "cli/args.h"
#include "cosim/instances.h"

typedef struct {
    scenario_request request;
    instances_settings instances;
    const char *output, *trace, *timeline; // `output` is also NULL for standard output
    bool json;
} cosim_options;

extern const args_syntax cosim_syntax;

// Collective. Also refuses ranks that were given different options. Call cosim_options_free
// afterwards, even after a refusal.
bool cosim_options_parse(const cli_job *job, int argc, char **argv, cosim_options *options,
                         halolife_error *error);
void cosim_options_free(cosim_options *options);

static inline bool cosim_options_stream(const cosim_options *options)
{
    return options->request.has_output && !options->output;
}
