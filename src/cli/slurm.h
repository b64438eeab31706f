// What Slurm's variables mean for this process. A shell from salloc or srun --pty is a job step, so
// each command typed there has the variables of a task, though srun didn't start it.
#pragma once

#include <stdbool.h>

// Whether the variables are those of a job step, and no other launcher ran inside that step.
bool slurm_is_launcher(void);

// Whether that step is an interactive shell, and not the launch of this program.
bool slurm_in_shell(void);

// The seconds to wait for a lock that an earlier run may still hold. A launcher can return just
// before its ranks have exited, and after a requeue, a file server takes minutes to release the
// locks of a lost node.
double slurm_lock_timeout(void);

// Removes the variables by which MPI would take this process for one of the step's tasks.
void slurm_leave_step(void);
