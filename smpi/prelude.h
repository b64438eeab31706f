// Comes before every source of the SimGrid module, as smpicc's own header would.
#pragma once

// SimGrid's malloc keeps books that the simulation would count as computing.
#define SMPI_NO_OVERRIDE_MALLOC
#include <mpi.h>
#include <smpi/smpi_helpers.h>

// A name of SimGrid's own that leaks from its mpi.h.
#undef SEED

// SimGrid's own scan sends from each rank to all later ones at once, as no real MPI does. Those
// flows crash its solver from 128 ranks on.
#define MPI_Scan scan_by_doubling
int scan_by_doubling(const void *mine, void *result, int count, MPI_Datatype type, MPI_Op op,
                     MPI_Comm comm);
