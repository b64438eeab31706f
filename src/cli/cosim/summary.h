// What `halolife cosim` says of a run that has succeeded.
#pragma once

#include "cli/cosim/options.h"
#include "cosim/conduct.h"

// Collective.
void cosim_summarise(const cli_job *job, const cosim_options *options, const cosim_crew *crew,
                     const cosim_outcome *outcome);
