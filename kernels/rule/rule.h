// Two-state rules on the 3 x 3 neighbourhood: their names, and what the rest of the program may
// know about them.
//
// With B0, empty space comes to life. So, as in Golly, a board stores the cells that differ from
// the background, which is what empty space has become. Stored cells follow rules without B0.
#pragma once

#include "kernels/rule/table.h"

#include <halolife/error.h>
#include <stdbool.h>
#include <stdint.h>

// Opaque outside kernels/ and the search for circuits: copy it, but ask the functions below about
// it. It holds no pointer, so it can go to another rank as bytes.
typedef struct {
    rule_table table; // of the true cells
    int notation;     // in which it was given, as notation.h numbers them
} life_rule;

life_rule rule_of_table(const rule_table *table);

// Bit n of `birth` and of `survival` is for n live neighbours.
life_rule rule_of_counts(unsigned birth, unsigned survival);

#define RULE_CONWAY                                                                                \
    ((life_rule){                                                                                  \
        {{0x177e16687ee86880, 0x01170116177e1668, 0x01170116177e1668, 0x0001000101170116,          \
          0x01170116177e1668, 0x0001000101170116, 0x0001000101170116, 0x0000000000010001}}})

static inline bool rule_equal(life_rule a, life_rule b)
{
    return table_equal(&a.table, &b.table);
}

static inline bool rule_is_conway(life_rule rule)
{
    return rule_equal(rule, RULE_CONWAY);
}

// Whether it depends only on the centre and the number of live neighbours.
bool rule_is_life_like(life_rule rule);
bool rule_has_counts(life_rule rule, unsigned counts[2]); // if so, gives its birth and survival

bool rule_has_b0(life_rule rule);

// With B0 the background is alive at odd generations, or at all if a full neighbourhood survives.
bool rule_background_is_alive(life_rule rule, int64_t generation);

// What takes the stored cells from a generation to the next. It never has B0, and depends only on
// whether the generation is even.
rule_table rule_table_at(life_rule rule, int64_t generation);

// Whether a small pattern is likely to spread fast enough to fill the plane, as with B1 or B2.
bool rule_is_explosive(life_rule rule);

// Whether a diagonal front surely moves by at most half a cell a generation, as in Conway's rule.
bool rule_has_slow_diagonals(life_rule rule);

enum { RULE_NAME_SIZE = sizeof "MAP" + 86 };

// Reads any of Golly's spellings, without a grid suffix, or a usual name such as HighLife. Other
// kinds of rule are refused by name.
bool rule_parse(const char *text, life_rule *rule, halolife_error *error);

// Refuses B0: cells beyond the border could stay dead, or change with the background as in Golly.
bool rule_check_dead_border(life_rule rule, halolife_error *error);

// The one name that all spellings of a rule have, such as B3/S23.
void rule_name(life_rule rule, char name[RULE_NAME_SIZE]);

// The name that Golly writes, which keeps to the notation that the rule was given in.
void rule_name_for_golly(life_rule rule, char name[RULE_NAME_SIZE]);
