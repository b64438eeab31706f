// Waiting for MPI without taking the CPU from the thread that is waited for.
#pragma once

#include <mpi.h>
#include <sched.h>
#include <stdbool.h>

// MPI_Wait spins, which is best only while every thread has a CPU of its own.
static inline void wait_for_request(MPI_Request *request, bool crowded)
{
    for (int done = 0; crowded; sched_yield()) {
        MPI_Test(request, &done, MPI_STATUS_IGNORE);
        if (done) return;
    }
    MPI_Wait(request, MPI_STATUS_IGNORE);
}
