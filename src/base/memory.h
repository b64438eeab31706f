// Whether a job has the memory for something, asked before the kernel's OOM killer answers.
#pragma once

#include "base/error.h"

// Collective over the ranks of a node, but with an outcome for each. Refuses `what`, saying how
// much it needs, if `bytes` in each rank would exceed a node's free memory or a limit on the job:
// its cgroup's, Slurm's, or ulimit -v, which also counts the stacks of the rank's threads.
bool memory_check(MPI_Comm node, double bytes, int threads, const char *what,
                  halolife_error *error);
