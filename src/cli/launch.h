// What the launcher did to this job, and what to do about it.
#pragma once

#include "base/placement.h"
#include "cli/command.h"

// Before MPI_Init: a process that no launcher started skips MPI's search for networks.
void launch_prepare(void);

// Refuses a job whose launcher started several tasks, each of which MPI sees alone.
bool launch_check(const cli_job *job, halolife_error *error);

// This rank's threads: `asked` if not 0, else OMP_NUM_THREADS, else its share of the CPUs.
int launch_threads(cpu_placement placement, int asked);

// Collective. Warns, with the remedy, if the binding of some rank makes its threads share CPUs.
void launch_warn_of_binding(const cli_job *job, cpu_placement placement, int threads);
