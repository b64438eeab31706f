#include "cli/slurm.h"

#include "base/os/environment.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Higher ids are Slurm's own steps, such as salloc's shell with use_interactive_step.
static const long long last_ordinary_step = 0xfffffff0;

static bool begins(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static long long step_id(void)
{
    return environment_number("SLURM_STEP_ID", environment_number("SLURM_STEPID", -1));
}

bool slurm_is_launcher(void)
{
    const char *pmix = getenv("PMIX_NAMESPACE");
    // MPI_LOCALNRANKS is from the mpiexec of MPICH or Intel MPI, and PMI_JOBID from srun's PMI-2.
    const bool other = getenv("OMPI_COMM_WORLD_SIZE") || getenv("MPI_LOCALNRANKS") ||
                       (pmix && !begins(pmix, "slurm.pmix.")) ||
                       (getenv("PMI_RANK") && !getenv("PMI_JOBID"));
    return step_id() >= 0 && !other;
}

bool slurm_in_shell(void)
{
    if (step_id() > last_ordinary_step) return true;
    if (!getenv("SLURM_PTY_PORT")) return false;
    // SLURM_PTY_PORT is also set for `srun --pty halolife`, and for the tasks of an srun typed in
    // the shell. The task is a shell if it leads a session, as only the task with the terminal
    // does, and has put this process in another process group, as only an interactive shell does.
    const pid_t task = (pid_t)environment_number("SLURM_TASK_PID", 0);
    return environment_number("SLURM_STEP_NUM_TASKS", 1) == 1 || task <= 0 ||
           (getsid(task) == task && getpgrp() != task);
}

double slurm_lock_timeout(void)
{
    return environment_number("SLURM_RESTART_COUNT", 0) > 0 ? 600 : 1;
}

void slurm_leave_step(void)
{
    for (char **entry = environ; *entry;) {
        char name[256];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(*entry, "="), *entry);
        const bool of_step = begins(name, "SLURM_STEP") || begins(name, "PMI_") ||
                             begins(name, "PALS_") ||
                             (begins(name, "PMIX_") && !begins(name, "PMIX_MCA_"));
        entry = of_step && getenv(name) && unsetenv(name) == 0 ? environ : entry + 1;
    }
}
