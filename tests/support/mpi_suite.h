// For a suite whose tests each run in a process of one rank.
#pragma once

#include <mpi.h>
#include <stddef.h>

static inline void start_mpi(void)
{
    int level;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
}

static inline void stop_mpi(void)
{
    MPI_Finalize();
}
