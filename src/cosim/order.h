// The order in which connections get their initial values. An output comes after the inputs that it
// depends on. In an algebraic loop that is impossible, so some dependencies are torn, that is,
// ignored. The time taken is n log n in the number of connections and dependencies.
#pragma once

#include "cosim/system.h"

// Stage s is `connections` from stages[s] up to stages[s + 1], sorted by writer. No output of a
// stage depends on another of it. The stages from `first_looped` on are in a loop, or downstream of
// one.
typedef struct {
    int *connections, *stages;
    int stage_count, first_looped;
    int *tears; // for each connection: the most tears on any path to it, its own loop's included
} initial_order;

bool order_make(initial_order *order, const cosim_system *system, memory_pool *pool,
                halolife_error *error);
