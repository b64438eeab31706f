// The CPUs that this process and its threads may run on.
#pragma once

#include <sched.h>
#include <stdbool.h>

enum { CPUS_MAX = 8192 };

typedef struct {
    cpu_set_t sets[CPUS_MAX / CPU_SETSIZE];
} cpu_mask;

cpu_mask cpus_of_thread(void);  // the calling thread's affinity
cpu_mask cpus_of_process(void); // also has the CPUs that OpenMP or likwid keeps for other threads
int cpus_count(cpu_mask mask);
bool cpus_has(const cpu_mask *mask, int cpu);

// Writes the calling thread's CPUs as text, such as 0-3,8.
void cpus_list(char *list, size_t size);

// These set the calling thread's affinity. Threads that it starts later inherit that.
void cpus_bind_thread(cpu_mask mask);
void cpus_pin_thread(int cpu);

// Under likwid, pins the calling OpenMP thread to the CPU that was meant for it. likwid assigns its
// CPUs as threads are created, and MPI's own come first, so two of ours could share one.
void cpus_pin_for_likwid(void);
bool cpus_given_by_likwid(void);

// Tells the CPU that this is one round of a spin loop.
static inline void cpus_relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}
