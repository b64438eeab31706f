// What files say about a board besides its cells.
#pragma once

#include "formats/region.h"
#include "kernels/rule/rule.h"

// Identifies the run that wrote a checkpoint, so that no other run resumes from it.
typedef struct {
    uint64_t digest;    // at its start: of the board in a snapshot, and of the live cells in RLE
    int64_t generation; // at its start
} run_origin;

typedef struct {
    int64_t rows, cols;
    life_rule rule;
    bool torus;
    bool unbounded;    // the board stands for the infinite plane, so RLE gets no grid suffix
    int64_t left, top; // Golly's coordinates of the top-left cell: -(cols/2), -(rows/2) on a grid
    int64_t generation;
    bool has_origin; // in a checkpoint
    run_origin origin;
    life_region region;   // if there is one, a picture or a pattern file has only this part
    int64_t picture_side; // in pixels, at most; 0 leaves it to the size of what is shown
} life_metadata;
