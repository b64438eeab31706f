// How many threads a rank gets, and whether they have the CPUs for it.
#pragma once

#include "base/mpi/placement.h"
#include "cli/command.h"

#include <stdint.h>

// `asked` if not 0, else OMP_NUM_THREADS, else the rank's share of the CPUs that the job was given,
// as far as those are `useful`.
int team_size(const cli_job *job, cpu_placement placement, int asked, int64_t useful);

// Likewise for a rank on a node that we can't see, which is taken to have one CPU for it.
int team_size_elsewhere(int asked);

// Whether team_size can come to more than 1. Calls no MPI.
bool team_may_be_several(int asked);

// Collective. Warns, with the remedy, if the binding of some rank makes its threads share CPUs.
void team_warn_of_binding(const cli_job *job, cpu_placement placement, int threads);
