// What Golly's notations for rules mean. Reading and writing names both go by this.
#pragma once

#include "kernels/rule/table.h"

// A rule's one name is in the first of these that can state it.
typedef enum {
    NOTATION_COUNTS,             // B3/S23
    NOTATION_COUNTS_VON_NEUMANN, // B2/S013V
    NOTATION_COUNTS_HEXAGONAL,   // B2/S34H
    NOTATION_LETTERS,            // B2-a/S12
    NOTATION_WOLFRAM,            // W110
    NOTATION_MAP_VON_NEUMANN,
    NOTATION_MAP_HEXAGONAL,
    NOTATION_MAP,
    NOTATIONS,
} rule_notation;

// The cells that a notation looks at, the centre included, as their bits in a table's case. The
// first is the top bit of a case in the notation's own numbering.
typedef struct {
    int count;
    int bits[9];
} notation_cells;

notation_cells notation_cells_of(rule_notation notation);

// The number that a table's case has among those cells.
int notation_case(const notation_cells *cells, int table_case);

// For B and then S: bit n is for n live neighbours.
rule_table notation_of_counts(rule_notation notation, const unsigned counts[2]);

// Hensel's letters divide each count of neighbours into shapes. A set of them has bit i for the
// letter at i.
#define NOTATION_ALPHABET "aceijknqrtwyz"
enum { NOTATION_SHAPES = sizeof NOTATION_ALPHABET - 1 };

// One of the cases that have this shape and a dead centre, or -1 if the count lacks the letter. The
// counts 0 and 8 have a single shape, 0, whose letter is never written.
int notation_shape(int count, int letter);
unsigned notation_shapes_of(int count);

typedef struct {
    unsigned of_count[9];
} shape_sets;

rule_table notation_of_shapes(const shape_sets shapes[2]); // for B and then S

// Live cells stay, and a dead one goes by the three cells above it.
rule_table notation_of_wolfram(int number);

// A MAP has a bit for each case, in the notation's own numbering, and six bits to a digit.
#define NOTATION_BASE_64 "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

int notation_map_length(rule_notation notation);
rule_table notation_of_map(rule_notation notation, const char *digits);
