// Life-like rules: their names, and what the rest of the program may know about them.
#pragma once

#include "kernels/table.h"

#include <halolife/error.h>
#include <stdbool.h>
#include <stdint.h>

// Opaque outside kernels/ and the search for circuits: copy it, but ask the functions below about
// it. It holds no pointer, so it can go to another rank as bytes.
typedef struct {
    uint16_t birth, survival; // bit n is for n live neighbours; bit 0 of birth is never set
} life_rule;

// The rules that have circuits of their own.
#define RULE_CONWAY ((life_rule){1 << 3, 1 << 2 | 1 << 3})
#define RULE_HIGHLIFE ((life_rule){1 << 3 | 1 << 6, 1 << 2 | 1 << 3})
#define RULE_DAY_AND_NIGHT ((life_rule){1 << 3 | 7 << 6, 3 << 3 | 7 << 6})

static inline bool rule_equal(life_rule a, life_rule b)
{
    return a.birth == b.birth && a.survival == b.survival;
}

static inline bool rule_is_conway(life_rule rule)
{
    return rule_equal(rule, RULE_CONWAY);
}

// What takes the stored cells from a generation to the next. It never has B0, and depends only on
// whether the generation is even.
static inline rule_table rule_table_at(life_rule rule, int64_t generation)
{
    (void)generation;
    return table_of_counts(rule.birth, rule.survival);
}

// Whether a small pattern can spread fast enough to fill the plane, as with B1 or B2.
bool rule_is_explosive(life_rule rule);

// Whether a diagonal front moves by at most half a cell a generation, as under Conway's rule.
bool rule_has_slow_diagonals(life_rule rule);

enum { RULE_NAME_SIZE = sizeof "B12345678/S012345678" };

// Reads any of Golly's spellings, without a grid suffix. Other kinds of rule are refused by name.
bool rule_parse(const char *text, life_rule *rule, halolife_error *error);

// The canonical name, such as B3/S23.
void rule_name(life_rule rule, char name[RULE_NAME_SIZE]);
