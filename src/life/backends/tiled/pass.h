// Advancing a tiled strip, in passes of up to 8 generations over the tiles that are awake.
#pragma once

#include "life/backends/tiled/strip.h"

// A whole step. The ghost rows must have this step's halos.
void pass_through_step(tiled_strip *strip, const strip_step *step);

// What a step would cost, as tiled_strip has it, with so many tiles awake and so many alive.
double pass_guess_cost(const life_kernel *kernel, int64_t generations, double awake, double alive);
