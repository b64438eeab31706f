// Comes before every source of the SimGrid module, as smpicc's own header would.
#pragma once

// SimGrid's malloc keeps books that the simulation would count as computing.
#define SMPI_NO_OVERRIDE_MALLOC
#include <mpi.h>
#include <smpi/smpi_helpers.h>

// A name of SimGrid's own that leaks from its mpi.h.
#undef SEED
