// Wall time. Any thread may ask for it, which isn't true of MPI_Wtime below MPI_THREAD_MULTIPLE.
// On a simulated cluster, it is the simulation's time.
#pragma once

#include <time.h>

#ifndef HALOLIFE_SIMULATED
#define HALOLIFE_SIMULATED 0 // 1 in the module for SimGrid
#endif

// Monotonic seconds.
static inline double wall_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

// For less than a second. A signal may cut it short.
void wall_nap(double seconds);

// Says that the calling thread has slept by its own choice from `since` until now.
void wall_count_sleep(double since);

// A thread's seconds. For the rest of `wall`, it wanted a CPU and had none.
typedef struct {
    double wall, cpu, asleep;
} thread_times;

// Of the calling thread. It costs a system call. All are 0 in a simulation.
thread_times wall_thread_times(void);
void wall_add_thread_times(thread_times *sum, thread_times since);
