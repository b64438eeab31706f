// Golly's bounded grids, which are written after the rule: B3/S23:T30,20.
#pragma once

#include "formats/metadata.h"

#include <stdio.h>

typedef enum {
    GRID_NONE,
    GRID_PLANE,
    GRID_TORUS,
    // We don't compute these, but an option can replace them.
    GRID_SHIFTED_TORUS,
    GRID_KLEIN_BOTTLE,
    GRID_CROSS_SURFACE,
    GRID_SPHERE,
} grid_shape;

typedef struct {
    grid_shape shape;
    int64_t rows, cols; // 0: infinite
} life_grid;

// Reads a rule and its suffix, if it has one. With `rule` NULL, any rule will do.
bool grid_parse_rule(const char *text, life_rule *rule, life_grid *grid, halolife_error *error);

typedef struct {
    char text[RULE_NAME_SIZE + sizeof ":T2147483647,2147483647"];
} rule_text;

// The reverse. The infinite plane has no suffix.
rule_text grid_rule_text(const life_metadata *metadata);

// Such as "a Klein bottle".
const char *grid_shape_name(grid_shape shape);
