// Which board a file and the user's options call for, and where on it the pattern goes.
#pragma once

#include "formats/pattern.h"
#include "io/input.h"

typedef struct {
    life_metadata metadata;
    int64_t col, row; // of the pattern's cell (0, 0), which may be off the board
} arrangement;

// What the options say, with a grid suffix in their rule resolved. Zero stands for nothing said.
typedef struct {
    bool has_rule;
    life_rule rule;
    life_grid grid;
    int64_t generations;
} user_wishes;

// Refuses options that are malformed or contradict one another.
bool arrange_wishes(const input_request *request, user_wishes *wishes, halolife_error *error);

// The metadata of a grid that has a size.
life_metadata arrange_grid(life_grid grid, life_rule rule, int64_t generation);

// Whether the board has all cells of a pattern's box.
bool arrange_fits(pattern_box live, const arrangement *layout);

// `path` is for messages.
bool arrange_pattern(const char *path, const pattern_facts *pattern, const user_wishes *wishes,
                     arrangement *layout, halolife_error *error);
