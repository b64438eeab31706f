// When a strip should change between the dense and the tiled back end. It goes by counted work and
// never by the time, so a run makes the same choices each time. Costs are cell updates of a strided
// row.
#pragma once

#include <stdbool.h>

// Begins as all zero.
typedef struct {
    // While dense.
    double unprobed; // the cost since the last probe; negative while it backs off
    double ratio;    // of the cost in tiles to its own, as the latest probes have it
    int probes;
    // While tiled: what tiles have cost beyond dense steps since they were last ahead, and what
    // they have saved in all.
    double loss, gain;
    int setbacks; // how many changes to tiles in a row didn't pay
} backend_choice;

// After a dense step.
bool choice_wants_probe(backend_choice *choice, double dense_cost, double probe_cost);

// After that probe, with its guess at the same step in tiles.
bool choice_wants_tiles(backend_choice *choice, double dense_cost, double tile_cost);

// Whether the last step had a probe that was in favour of tiles, so that the next may decide on
// them.
bool choice_expects_tiles(const backend_choice *choice);

// After a tiled step, with what a dense one would have cost.
bool choice_wants_dense(backend_choice *choice, double dense_cost, double tile_cost);
