#include "cli/launch.h"

#include "base/integer.h"
#include "cli/print.h"
#include "life/board.h"

#include <omp.h>
#include <stdlib.h>

// Innermost launcher first: under Slurm, mpirun starts its own daemons with srun.
static const char *const task_counts[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE",
                                          "SLURM_STEP_NUM_TASKS"};

static const char *task_count_variable(void)
{
    for (size_t i = 0; i < sizeof task_counts / sizeof *task_counts; i++)
        if (getenv(task_counts[i])) return task_counts[i];
    return NULL;
}

void launch_prepare(void)
{
    // Snapshots use no shared file pointer. Open MPI's takes a semaphore, which a killed job can
    // leave taken for all later ones, and needs a directory that another job's exit can remove.
    setenv("OMPI_MCA_sharedfp", "^sm,individual", 0);
    if (task_count_variable() || getenv("PMIX_RANK") || getenv("PMI_RANK")) return;
    setenv("OMPI_MCA_pml", "ob1", 0);
    setenv("OMPI_MCA_btl", "self", 0);
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
    // All such processes would share one session directory, and remove it under one another.
    setenv("OMPI_MCA_orte_create_session_dirs", "0", 0);
}

bool launch_check(const cli_job *job, halolife_error *error)
{
    const char *variable = task_count_variable();
    const char *count = variable ? getenv(variable) : NULL;
    long tasks = count ? strtol(count, NULL, 10) : 1;
    if (tasks <= 1 || job->ranks > 1) return true;
    return error_invalid(error,
                         "the launcher started %ld tasks (%s) but MPI sees one; use the mpirun of "
                         "the MPI that halolife was built with, or srun --mpi=pmix",
                         tasks, variable);
}

int launch_threads(cpu_placement placement, int asked)
{
    if (asked) return asked;
    const char *variable = getenv("OMP_NUM_THREADS");
    int threads = variable && *variable ? omp_get_max_threads() : placement.share;
    return (int)min64(threads, min64(omp_get_thread_limit(), BOARD_MAX_THREADS));
}

void launch_warn_of_binding(const cli_job *job, cpu_placement placement, int threads)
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
            "OMP_PROC_BIND and OMP_PLACES put several threads on one CPU of rank %d's node, while "
            "others are idle; give each rank its own CPUs, as with mpirun --map-by slot:PE=%d, "
            "and use OMP_PROC_BIND=close",
            job->rank, threads);
    if (!error_agree(job->comm, !bound && !stacked, &warning))
        print_message(job, "warning: %s", warning.message);
}
