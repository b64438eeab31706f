// Starting MPI under whatever launched this process.
#pragma once

#include "cli/command.h"

// Comes first. Takes the environment as it would be outside Slurm if this process is no task of
// srun's but a command in an interactive shell.
void launch_prepare(void);

// Whether the launcher's variables make this rank 0. Calls no MPI.
bool launch_is_first(void);

// Asks for the least thread level that will do. Leaves the job's `started` unset.
cli_job launch_start(cli_needs needs);

// Refuses a job whose launcher started several tasks, each of which MPI sees alone.
bool launch_check(const cli_job *job, halolife_error *error);
