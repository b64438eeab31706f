// How many threads a rank gets, and whether they have the CPUs for it.
#pragma once

#include "base/mpi/placement.h"
#include "cli/command.h"

#include <stdint.h>

// `asked` if not 0, else OMP_NUM_THREADS, else the rank's share of the job's CPUs, but then no
// more than `useful`.
int team_size(const cli_job *job, cpu_placement placement, int asked, int64_t useful);

// The same for a rank that a dry run only plans for, which is assumed to have one CPU.
int team_size_elsewhere(int asked);

// Whether team_size can be more than 1. Calls no MPI.
bool team_may_be_several(int asked);

// Collective. Warns, with the remedy, if the binding of some rank makes its threads share CPUs.
void team_warn_of_binding(const cli_job *job, cpu_placement placement, int threads);
