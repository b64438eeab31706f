// Which board a file and the user's options call for, and where on it the pattern goes.
#pragma once

#include "formats/pattern.h"

// What the user asks for, which overrides the file.
typedef struct {
    int64_t rows, cols;   // 0: from the file
    const char *rule;     // NULL: from the file. May carry a grid suffix
    const char *boundary; // "dead", "torus", or NULL: from the file
    int64_t generations;  // how far a board for the infinite plane must let the pattern grow
} input_request;

typedef struct {
    life_metadata metadata;
    int64_t col, row; // of the pattern's cell (0, 0), which may be off the board
} arrangement;

// The request after parsing, with its rule's grid suffix merged in. Zero means not given.
typedef struct {
    bool has_rule;
    life_rule rule;
    life_grid grid;
    int64_t generations;
} parsed_request;

// Refuses options that are malformed or contradict one another.
bool arrange_parse_request(const input_request *request, parsed_request *asked,
                           halolife_error *error);

// The metadata of a grid that has a size.
life_metadata arrange_grid(life_grid grid, life_rule rule, int64_t generation);

// Whether the board has all cells of a pattern's box.
bool arrange_fits(pattern_box live, const arrangement *layout);

// `path` is for messages.
bool arrange_pattern(const char *path, const pattern_facts *pattern, const parsed_request *asked,
                     arrangement *layout, halolife_error *error);
