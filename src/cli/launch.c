#include "cli/launch.h"

#include "base/os/environment.h"
#include "cli/slurm.h"

#include <stdlib.h>

#ifdef OPEN_MPI
static const bool open_mpi = true;
#else
static const bool open_mpi = false;
#endif

// mpirun's variables come before srun's, because under Slurm mpirun starts its daemons with srun.
static const char *const task_counts[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE",
                                          "SLURM_STEP_NUM_TASKS", NULL};
static const char *const task_ranks[] = {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", NULL};

// The first of these variables that is set, or NULL.
static const char *first_set(const char *const *names)
{
    while (*names && !getenv(*names)) names++;
    return *names;
}

void launch_prepare(void)
{
    if (slurm_is_launcher() && slurm_in_shell()) slurm_leave_step();
}

bool launch_is_first(void)
{
    const char *variable = first_set(task_ranks);
    return environment_number(variable || !slurm_is_launcher() ? variable : "SLURM_PROCID", 0) == 0;
}

// Tells Open MPI that this process has no launcher, so that it skips its search for networks.
static void start_alone(void)
{
    setenv("OMPI_MCA_pml", "ob1", 0);
    setenv("OMPI_MCA_btl", "self", 0);
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
    // Processes without a launcher would share one session directory, and delete it while in use.
    setenv("OMPI_MCA_orte_create_session_dirs", "0", 0);
    // Its hwloc would look for every PCI device and display, which is half the start's CPU time.
    if (!open_mpi) return;
    setenv("HWLOC_COMPONENTS", "-opencl,-gl,-pci,-linuxio", 0);
    setenv("HWLOC_PLUGINS_BLACKLIST", "hwloc_opencl,hwloc_gl,hwloc_pci", 0);
}

// Never MPI_THREAD_MULTIPLE: at that level Open MPI won't use a UCX that was built without threads.
static int thread_level(cli_needs needs, bool one_rank)
{
    if (!needs.team) return needs.helper_thread ? MPI_THREAD_FUNNELED : MPI_THREAD_SINGLE;
    return needs.team_calls_mpi && !one_rank ? MPI_THREAD_SERIALIZED : MPI_THREAD_FUNNELED;
}

cli_job launch_start(cli_needs needs)
{
    cli_job job = {.threaded = needs.team,
                   .cpus_per_task =
                       slurm_is_launcher() ? (int)environment_number("SLURM_CPUS_PER_TASK", 0) : 0};
    // Open MPI 4 aborts under an srun without PMIx, so a single task starts as if without srun.
    if (open_mpi && slurm_is_launcher() && environment_number("SLURM_STEP_NUM_TASKS", 1) == 1)
        slurm_leave_step();
    const bool unlaunched = !first_set(task_counts) && !first_set(task_ranks);
    if (unlaunched) start_alone();
    // Otherwise MPI's hwloc loads every OpenCL driver, which takes 60 MB or more.
    setenv("HWLOC_COMPONENTS", "-opencl", 0);

    // No variables means one rank only for Open MPI, since other MPIs may use names we don't know.
    const bool one_rank =
        environment_number(first_set(task_counts), 0) == 1 || (unlaunched && open_mpi);
    int provided;
    MPI_Init_thread(NULL, NULL, thread_level(needs, one_rank), &provided);
    job.comm = MPI_COMM_WORLD;
    MPI_Comm_rank(job.comm, &job.rank);
    MPI_Comm_size(job.comm, &job.ranks);
    return job;
}

bool launch_check(const cli_job *job, halolife_error *error)
{
    const char *variable = first_set(task_counts);
    const long tasks = environment_number(variable, 1);
    if (tasks <= 1 || job->ranks > 1) return true;
    return error_invalid(
        error,
        "the launcher started %ld tasks (%s) but MPI sees one; use the mpirun of "
        "the MPI that halolife was built with, or that MPI's plugin in srun --mpi: pmix for Open "
        "MPI, pmi2 for MPICH and Intel MPI, cray_shasta for Cray MPICH",
        tasks, variable);
}
