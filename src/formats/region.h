// A rectangle of cells in Golly's coordinates, and the text by which a file says that it has only
// this part of its board.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// It may reach beyond the board. A width of 0 means that there is no region.
typedef struct {
    int64_t x, y, width, height;
} life_region;

// What goes before the region's text in a comment, and the keyword of a picture's text chunk.
#define REGION_LABEL "halolife region"

typedef struct {
    char text[4 * sizeof "-9223372036854775808"];
} region_string;

region_string region_text(life_region region); // X,Y,W,H
bool region_parse(const char *text, life_region *region);
