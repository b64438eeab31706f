#include "cli/team.h"

#include "base/integer.h"
#include "base/os/cpus.h"
#include "base/os/environment.h"
#include "cli/print.h"
#include "life/limits.h"

#include <omp.h>
#include <stdlib.h>

// The size is `cpus` only if neither --threads nor OMP_NUM_THREADS gives one.
static int size_within(int asked, int64_t cpus)
{
    if (asked) return asked;
    const char *variable = getenv("OMP_NUM_THREADS");
    int64_t threads = variable && *variable ? omp_get_max_threads() : cpus;
    return (int)min64(threads, min64(omp_get_thread_limit(), BOARD_MAX_THREADS));
}

// Slurm's counts limit the team, since an unbound rank may also run on the CPUs of other jobs.
int team_size(const cli_job *job, cpu_placement placement, int asked, int64_t useful)
{
    const int64_t granted = environment_number("SLURM_CPUS_ON_NODE", 0);
    int64_t cpus = job->threaded ? placement.share : 1; // MPI_Init may have widened the binding
    if (granted > 0) cpus = min64(cpus, max64(1, granted / placement.node_ranks));
    if (job->cpus_per_task > 0) cpus = min64(cpus, job->cpus_per_task);
    return size_within(asked, min64(cpus, useful));
}

int team_size_elsewhere(int asked)
{
    return size_within(asked, 1);
}

bool team_may_be_several(int asked)
{
    return size_within(asked, cpus_count(cpus_of_process())) > 1;
}

void team_warn_of_binding(const cli_job *job, cpu_placement placement, int threads)
{
    bool bound = threads > placement.allowed_cpus && placement.allowed_cpus < placement.node_cpus;
    halolife_error warning;
    if (bound)
        error_set(&warning, HALOLIFE_OK,
                  "the %d threads of rank %d share %d of its node's %d CPUs because of the "
                  "launcher's binding; use mpirun --map-by slot:PE=%d or --bind-to none, or srun "
                  "--cpus-per-task=%d",
                  threads, job->rank, placement.allowed_cpus, placement.node_cpus, threads,
                  threads);
    bool stacked = placement.stacked && !placement.oversubscribed && threads <= placement.share;
    if (stacked)
        error_set(
            &warning, HALOLIFE_OK,
            "OMP_PROC_BIND and OMP_PLACES, or likwid, put several threads on one CPU of rank %d's "
            "node, while others are idle; give each rank its own CPUs, as with mpirun --map-by "
            "slot:PE=%d, and use OMP_PROC_BIND=close",
            job->rank, threads);
    if (!error_agree(job->comm, !bound && !stacked, &warning))
        print_message(job, "warning: %s", warning.message);
}
