// Wall time. Any thread may ask for it, which isn't true of MPI_Wtime below MPI_THREAD_MULTIPLE.
// On a simulated cluster, it is the simulation's time.
#pragma once

#include <time.h>

// Monotonic seconds.
static inline double wall_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

// For less than a second. A signal may cut it short.
static inline void wall_nap(double seconds)
{
    nanosleep(&(struct timespec){.tv_nsec = (long)(seconds * 1e9)}, NULL);
}
