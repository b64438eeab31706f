// A step of a strip that skips, as strip_backend has these.
#pragma once

#include "life/backends/adaptive/state.h"

void step_export_edges(life_strip *base, const strip_step *step, strip_edge edges[2]);
void step_sweep_interior(life_strip *base, const strip_step *step);
void step_finish_edges(life_strip *base, const strip_step *step, const strip_edge halos[2]);
