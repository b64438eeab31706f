// What the model charges for. Each cost is in seconds for a byte of a strip's rows, as the back end
// holds them. calibrate.c measures them, and backend.c charges them.
#pragma once

typedef enum {
    COST_STEP,  // advancing by one generation
    COST_PASS,  // going through the strip's memory, which a sweep does once whatever its depth
    COST_EDGE,  // copying an edge out, or a halo in
    COST_COUNT, // counting the population
    COST_GET,   // into plain rows
    COST_SET,   // from plain rows, into fresh memory
    COST_ADOPT, // from the rank's old strip, in a move
    COST_KINDS,
} cost_kind;

static inline const char *cost_name(cost_kind kind)
{
    const char *names[COST_KINDS] = {"step", "pass", "edge", "count", "get", "set", "adopt"};
    return names[kind];
}
