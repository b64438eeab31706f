// Circuits as OpenCL C, for pass.cl. The text follows gates.cl, and defines the two parts of a
// circuit for generation g of a pass:
//
//   column column_gates(int g, vec above, vec middle, vec below)
//   cell_pair pair_gates(int g, const column in[4])
#pragma once

#include "kernels/circuit/circuit.h"

// The circuits take turns, from the first on. NULL if there is no memory, or else for free().
char *source_of_circuits(const life_circuit *const circuits[], int count);
