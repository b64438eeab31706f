// Starting MPI under whatever launched this process.
#pragma once

#include "cli/command.h"

// Call this first. If the process was started from an interactive shell of Slurm's, and so is not
// one of srun's tasks, it removes the job step's variables from the environment.
void launch_prepare(void);

// Whether the launcher's variables make this rank 0. Calls no MPI.
bool launch_is_first(void);

// Starts MPI at the lowest thread level that meets the needs. Leaves `started` and `node` unset.
cli_job launch_start(cli_needs needs);

// Refuses a job whose launcher started several tasks, but where MPI sees each as a job of one rank.
bool launch_check(const cli_job *job, halolife_error *error);
