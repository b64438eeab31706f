// When a strip should change between the wavefront and tiles. It goes by counted work and never by
// the time, so a run makes the same choices each time. Costs are cell updates of a strided row.
#pragma once

#include <stdbool.h>

// Begins as all zero.
typedef struct {
    // While dense.
    double unprobed; // the cost since the last probe; negative while it rests
    double ratio;    // of the cost in tiles to its own, as the latest probes have it
    int probes;
    // While tiled: the cost beyond the wavefront's since tiles were last ahead, and that saved.
    double loss, gain;
    int setbacks; // stays in tiles that didn't pay, in a row
} skip_choice;

// After a dense step.
bool choice_wants_probe(skip_choice *choice, double dense_cost, double probe_cost);

// After that probe, with what it makes of the same step in tiles.
bool choice_wants_tiles(skip_choice *choice, double dense_cost, double tile_cost);

// After a tiled step, with what the wavefront would have taken.
bool choice_wants_dense(skip_choice *choice, double dense_cost, double tile_cost);
