#include "base/os/cpus.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

// The CPUs that likwid was given for the threads, in their order. Returns how many.
static int likwid_cpus(int cpus[CPUS_MAX])
{
    // likwid-pin and likwid-perfctr -C put the first thread's CPU last. -c -m pins no thread.
    const char *pinned = getenv("LIKWID_PIN");
    const char *list = pinned || !getenv("LIKWID_FILEPATH") ? pinned : getenv("LIKWID_THREADS");
    int count = 0;
    for (char *end; list && count + 1 < CPUS_MAX; list = *end == ',' ? end + 1 : NULL) {
        const long cpu = strtol(list, &end, 10);
        if (end != list && cpu >= 0 && cpu < CPUS_MAX) cpus[(pinned != NULL) + count++] = (int)cpu;
    }
    if (pinned && count > 0) cpus[0] = cpus[count];
    return count;
}

cpu_mask cpus_of_thread(void)
{
    cpu_mask mask = {0};
    sched_getaffinity(0, sizeof mask, mask.sets);
    return mask;
}

// OMP_PROC_BIND and likwid have bound the calling thread to one place before the program starts.
cpu_mask cpus_of_process(void)
{
    cpu_mask mask = cpus_of_thread();
    int cpus[CPUS_MAX];
    for (int i = likwid_cpus(cpus); i-- > 0;) CPU_SET_S(cpus[i], sizeof mask, mask.sets);
    for (int place = 0; place < omp_get_num_places(); place++) {
        omp_get_place_proc_ids(place, cpus);
        for (int i = 0; i < omp_get_place_num_procs(place); i++)
            CPU_SET_S(cpus[i], sizeof mask, mask.sets);
    }
    return mask;
}

int cpus_count(cpu_mask mask)
{
    return CPU_COUNT_S(sizeof mask, mask.sets);
}

bool cpus_has(const cpu_mask *mask, int cpu)
{
    return CPU_ISSET_S(cpu, sizeof *mask, mask->sets);
}

void cpus_list(char *list, size_t size)
{
    const cpu_mask mask = cpus_of_thread();
    size_t used = 0;
    for (int cpu = 0; cpu < CPUS_MAX && used < size; cpu++) {
        if (!cpus_has(&mask, cpu)) continue;
        int first = cpu;
        while (cpus_has(&mask, cpu + 1)) cpu++;
        used += snprintf(list + used, size - used, used ? ",%d" : "%d", first);
        if (cpu > first && used < size) used += snprintf(list + used, size - used, "-%d", cpu);
    }
}

void cpus_bind_thread(cpu_mask mask)
{
    sched_setaffinity(0, sizeof mask, mask.sets);
}

void cpus_pin_thread(int cpu)
{
    cpu_mask mask = {0};
    CPU_SET_S(cpu, sizeof mask, mask.sets);
    cpus_bind_thread(mask);
}

void cpus_pin_for_likwid(void)
{
    int cpus[CPUS_MAX];
    const int count = likwid_cpus(cpus);
    if (count > 0) cpus_pin_thread(cpus[omp_get_thread_num() % count]);
}

bool cpus_given_by_likwid(void)
{
    return likwid_cpus((int[CPUS_MAX]){0}) > 0;
}
