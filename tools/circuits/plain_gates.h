// AVX-512's circuits, with gates of plain C, so that any CPU can check them. Rows don't wrap, and
// their first and last vectors come out wrong.
#pragma once

#include "kernels/kernel.h"

enum { PLAIN_GATES_LANES = 2, PLAIN_GATES_VECTORS = 12 };

// For rows of PLAIN_GATES_VECTORS. The first takes any rule, and the second B3/S23 alone.
kernel_step plain_gates_step, plain_gates_step_zen5;
