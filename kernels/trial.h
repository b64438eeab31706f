// Trying a routine against the reference, before it gets a board.
#pragma once

#include "kernels/kernel.h"

// Runs each of its forms on random cells. A routine for tiles has a shape without vectors.
bool trial_of_routine(const life_kernel *kernel, const kernel_routine *routine,
                      halolife_error *error);
