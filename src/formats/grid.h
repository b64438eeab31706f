// Golly's bounded grids, which are written after the rule: B3/S23:T30,20.
#pragma once

#include "formats/metadata.h"
#include "life/limits.h"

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

// Writes a rule with its suffix. The infinite plane has none, nor has a region, which is no whole
// grid.
rule_text grid_rule_text(const life_metadata *metadata);

// Refuses a grid that we don't compute. `owner` is the file or rule that the message names.
bool grid_check(const char *owner, life_grid grid, halolife_error *error);
