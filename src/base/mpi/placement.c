#include "base/mpi/placement.h"

#include "base/mpi/ranks.h"
#include "base/mpi/wait.h"
#include "base/os/memory.h"
#include "base/os/threads.h"

#include <omp.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_CPUS = 8192, SET_BYTES = CPU_ALLOC_SIZE(MAX_CPUS) };

// The CPUs that likwid was given for the threads, in their order. Returns how many.
static int likwid_cpus(int cpus[MAX_CPUS])
{
    // likwid-pin and likwid-perfctr -C list the first thread's last. With -c -m, none is pinned.
    const char *pinned = getenv("LIKWID_PIN");
    const char *list = pinned || !getenv("LIKWID_FILEPATH") ? pinned : getenv("LIKWID_THREADS");
    int count = 0;
    for (char *end; list && count + 1 < MAX_CPUS; list = *end == ',' ? end + 1 : NULL) {
        const long cpu = strtol(list, &end, 10);
        if (end != list && cpu >= 0 && cpu < MAX_CPUS) cpus[(pinned != NULL) + count++] = (int)cpu;
    }
    if (pinned && count > 0) cpus[0] = cpus[count];
    return count;
}

void placement_tie_thread(int cpu)
{
    cpu_set_t set[MAX_CPUS / CPU_SETSIZE] = {0};
    CPU_SET_S(cpu, SET_BYTES, set);
    sched_setaffinity(0, SET_BYTES, set);
}

void placement_pin_thread(void)
{
    int cpus[MAX_CPUS];
    const int count = likwid_cpus(cpus);
    if (count > 0) placement_tie_thread(cpus[omp_get_thread_num() % count]);
}

// With OMP_PROC_BIND the runtime has already tied the calling thread to one of its places,
// and likwid does the same.
static void allowed_cpus(cpu_set_t *set)
{
    sched_getaffinity(0, SET_BYTES, set);
    int cpus[MAX_CPUS];
    for (int i = likwid_cpus(cpus); i-- > 0;) CPU_SET_S(cpus[i], SET_BYTES, set);
    for (int place = 0; place < omp_get_num_places(); place++) {
        omp_get_place_proc_ids(place, cpus);
        for (int i = 0; i < omp_get_place_num_procs(place); i++) CPU_SET_S(cpus[i], SET_BYTES, set);
    }
}

int placement_allowed_cpus(void)
{
    cpu_set_t set[MAX_CPUS / CPU_SETSIZE] = {0};
    allowed_cpus(set);
    return CPU_COUNT_S(SET_BYTES, set);
}

void placement_unbind_thread(void)
{
    cpu_set_t set[MAX_CPUS / CPU_SETSIZE] = {0};
    allowed_cpus(set);
    sched_setaffinity(0, SET_BYTES, set);
}

cpu_placement placement_survey(MPI_Comm node)
{
    cpu_set_t set[MAX_CPUS / CPU_SETSIZE] = {0};
    allowed_cpus(set);
    int users[MAX_CPUS];
    for (int cpu = 0; cpu < MAX_CPUS; cpu++) users[cpu] = CPU_ISSET_S(cpu, SET_BYTES, set);

    cpu_placement placement = {.allowed_cpus = CPU_COUNT_S(SET_BYTES, set),
                               .node_cpus = (int)sysconf(_SC_NPROCESSORS_ONLN)};
    MPI_Comm_size(node, &placement.node_ranks);
    ranks_reduce(node, users, MAX_CPUS, MPI_INT, MPI_SUM);

    double share = 1e-6; // so that three thirds make a whole
    for (int cpu = 0; cpu < MAX_CPUS; cpu++)
        if (CPU_ISSET_S(cpu, SET_BYTES, set)) share += 1.0 / users[cpu];
    placement.oversubscribed = share < 1;
    placement.share = share < 1 ? 1 : (int)share;
    if (placement.oversubscribed) wait_note_crowding();
    return placement;
}

// These teams start before the memory check. One that doesn't fit is left for that to refuse.
static bool admit_team(const cpu_placement *placement, int threads)
{
    if (!memory_can_start_team(threads, placement->node_ranks)) return false;
    threads_note_team(threads);
    return true;
}

// Each thread of the team adds its even share to the CPUs that it may run on.
static void add_team_load(int threads, float *load)
{
#pragma omp parallel num_threads(threads)
    {
        placement_pin_thread();
        cpu_set_t set[MAX_CPUS / CPU_SETSIZE] = {0};
        sched_getaffinity(0, SET_BYTES, set);
        const float share = 1.0F / (float)CPU_COUNT_S(SET_BYTES, set);
#pragma omp critical(team_load)
        for (int cpu = 0; cpu < MAX_CPUS; cpu++)
            if (CPU_ISSET_S(cpu, SET_BYTES, set)) load[cpu] += share;
    }
}

void placement_survey_team(MPI_Comm node, int threads, cpu_placement *placement)
{
    float load[MAX_CPUS] = {0};
    int cpus[MAX_CPUS];
    if ((omp_get_proc_bind() != omp_proc_bind_false || likwid_cpus(cpus) > 0) &&
        admit_team(placement, threads))
        add_team_load(threads, load);
    ranks_reduce(node, load, MAX_CPUS, MPI_FLOAT, MPI_SUM);
    for (int cpu = 0; cpu < MAX_CPUS; cpu++) placement->stacked |= load[cpu] > 1.01F;
    if (placement_oversubscribed(*placement, threads)) wait_note_crowding();
}

struct team_pins {
    cpu_set_t all[MAX_CPUS / CPU_SETSIZE];
};

static void pin_to_nth(const cpu_set_t *all, int n)
{
    for (int cpu = 0; cpu < MAX_CPUS; cpu++)
        if (CPU_ISSET_S(cpu, SET_BYTES, all) && n-- == 0) placement_tie_thread(cpu);
}

team_pins *placement_pin_team(cpu_placement placement, int threads)
{
    int cpus[MAX_CPUS];
    if (threads == 1 || threads != placement.share || threads != placement.allowed_cpus ||
        getenv("OMP_PROC_BIND") || getenv("KMP_AFFINITY") || likwid_cpus(cpus) > 0 ||
        omp_get_proc_bind() != omp_proc_bind_false || !admit_team(&placement, threads))
        return NULL;
    team_pins *pins = calloc(1, sizeof *pins);
    if (!pins) return NULL;
    allowed_cpus(pins->all);
#pragma omp parallel num_threads(threads)
    pin_to_nth(pins->all, omp_get_thread_num());
    return pins;
}

void placement_hold_first(const team_pins *pins, bool held)
{
    if (pins && held)
        pin_to_nth(pins->all, 0);
    else if (pins)
        sched_setaffinity(0, SET_BYTES, pins->all);
}

void placement_list_cpus(char *list, size_t size)
{
    cpu_set_t set[MAX_CPUS / CPU_SETSIZE] = {0};
    sched_getaffinity(0, SET_BYTES, set);
    size_t used = 0;
    for (int cpu = 0; cpu < MAX_CPUS && used < size; cpu++) {
        if (!CPU_ISSET_S(cpu, SET_BYTES, set)) continue;
        int first = cpu;
        while (CPU_ISSET_S(cpu + 1, SET_BYTES, set)) cpu++;
        used += snprintf(list + used, size - used, used ? ",%d" : "%d", first);
        if (cpu > first && used < size) used += snprintf(list + used, size - used, "-%d", cpu);
    }
}
