// What Slurm's variables mean for this process. A shell from salloc or srun --pty is a job step, so
// each command typed there has the variables of a task, though srun didn't start it.
#pragma once

#include <stdbool.h>

// Whether the variables are those of a step, with no other launcher inside it.
bool slurm_is_launcher(void);

// Whether that step is an interactive shell, and not the launch of this program.
bool slurm_in_shell(void);

// How long to wait for the files of a run that may be dead. A launcher can return just before its
// ranks are gone, and a file server takes minutes to give up on the node that a requeued job lost.
double slurm_lock_timeout(void);

// Removes the variables by which MPI would take this process for one of the step's tasks.
void slurm_leave_step(void);
