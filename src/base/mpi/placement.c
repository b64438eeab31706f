#include "base/mpi/placement.h"

#include "base/mpi/ranks.h"
#include "base/mpi/wait.h"
#include "base/os/memory.h"

#include <omp.h>
#include <stdlib.h>
#include <unistd.h>

cpu_placement placement_survey(MPI_Comm node)
{
    const cpu_mask own = cpus_of_process();
    int users[CPUS_MAX];
    for (int cpu = 0; cpu < CPUS_MAX; cpu++) users[cpu] = cpus_has(&own, cpu);

    cpu_placement placement = {.allowed_cpus = cpus_count(own),
                               .node_cpus = (int)sysconf(_SC_NPROCESSORS_ONLN)};
    placement.node_ranks = ranks_count(node);
    ranks_reduce(node, users, CPUS_MAX, MPI_INT, MPI_SUM);

    double share = 1e-6; // so that three thirds make a whole
    for (int cpu = 0; cpu < CPUS_MAX; cpu++)
        if (cpus_has(&own, cpu)) share += 1.0 / users[cpu];
    placement.oversubscribed = share < 1;
    placement.share = share < 1 ? 1 : (int)share;
    if (placement.oversubscribed) wait_note_oversubscribed();
    return placement;
}

static bool threads_are_bound(void)
{
    return omp_get_proc_bind() != omp_proc_bind_false || cpus_given_by_likwid();
}

// Each thread of the team spreads a load of 1 evenly over the CPUs that it may run on.
static void add_team_load(int threads, float *load)
{
#pragma omp parallel num_threads(threads)
    {
        cpus_pin_for_likwid();
        const cpu_mask own = cpus_of_thread();
        const float share = 1.0F / (float)cpus_count(own);
#pragma omp critical(team_load)
        for (int cpu = 0; cpu < CPUS_MAX; cpu++)
            if (cpus_has(&own, cpu)) load[cpu] += share;
    }
}

void placement_survey_team(MPI_Comm node, int threads, cpu_placement *placement)
{
    float load[CPUS_MAX] = {0};
    if (threads_are_bound() && memory_admit_team(threads, placement->node_ranks))
        add_team_load(threads, load);
    ranks_reduce(node, load, CPUS_MAX, MPI_FLOAT, MPI_SUM);
    for (int cpu = 0; cpu < CPUS_MAX; cpu++) placement->stacked |= load[cpu] > 1.01F;
    if (placement_oversubscribed(*placement, threads)) wait_note_oversubscribed();
}

static void pin_to_nth(const cpu_mask *cpus, int n)
{
    for (int cpu = 0; cpu < CPUS_MAX; cpu++)
        if (cpus_has(cpus, cpu) && n-- == 0) cpus_pin_thread(cpu);
}

cpu_mask *placement_pin_team(cpu_placement placement, int threads)
{
    if (threads == 1 || threads != placement.share || threads != placement.allowed_cpus ||
        getenv("OMP_PROC_BIND") || getenv("KMP_AFFINITY") || threads_are_bound() ||
        !memory_admit_team(threads, placement.node_ranks))
        return NULL;
    cpu_mask *cpus = malloc(sizeof *cpus);
    if (!cpus) return NULL;
    *cpus = cpus_of_process();
#pragma omp parallel num_threads(threads)
    pin_to_nth(cpus, omp_get_thread_num());
    return cpus;
}

void placement_pin_first(const cpu_mask *cpus, bool pinned)
{
    if (cpus && pinned)
        pin_to_nth(cpus, 0);
    else if (cpus)
        cpus_bind_thread(*cpus);
}
