// What `halolife cosim` says of a run that has succeeded.
#pragma once

#include "cli/cosim/options.h"
#include "cosim/master.h"

// Collective.
void cosim_summarise(const cli_job *job, const cosim_options *options, const cosim_instances *local,
                     const cosim_outcome *outcome);
