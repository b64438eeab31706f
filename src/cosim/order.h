// The order in which connections get their initial values. An output comes after the inputs that it
// needs, except in a loop, which is torn open. It takes time n log n in the connections and needs.
#pragma once

#include "cosim/system.h"

// Round r is `connections` from rounds[r] up to rounds[r + 1], sorted by writer. No output of a
// round needs another of it. The rounds from `first_looped` on are in a loop or behind one.
typedef struct {
    int *connections, *rounds;
    int round_count, first_looped;
    int *tears; // for each connection: the most torn needs, in its loop and along a way to that
} initial_order;

bool order_make(initial_order *order, const cosim_system *system, memory_pool *pool,
                halolife_error *error);
