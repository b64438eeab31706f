// What files say about a board besides its cells.
#pragma once

#include "life/rule.h"

typedef struct {
    int64_t rows, cols;
    life_rule rule;
    bool torus;
    bool unbounded;    // the board stands for the infinite plane, so RLE gets no grid suffix
    int64_t left, top; // Golly's coordinates of the top-left cell: -(cols/2), -(rows/2) on a grid
    int64_t generation;
} life_scene;
