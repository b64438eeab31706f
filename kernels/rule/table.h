// A two-state rule on the 3 x 3 neighbourhood, as a truth table.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { TABLE_CASES = 512, TABLE_WORDS = TABLE_CASES / 64, TABLE_CENTRE = 1 << 4 };

// A case is a neighbourhood. Its cells, read row by row from the top left, are bits 8 down to 0.
typedef struct {
    uint64_t words[TABLE_WORDS]; // bit n is the centre's next state in case n
} rule_table;

// For a row and a column from 0 to 2.
static inline int table_cell(int row, int col)
{
    return 1 << (8 - 3 * row - col);
}

static inline bool table_get(const rule_table *table, int cells)
{
    return table->words[cells / 64] >> cells % 64 & 1;
}

static inline void table_set(rule_table *table, int cells)
{
    table->words[cells / 64] |= UINT64_C(1) << cells % 64;
}

static inline bool table_equal(const rule_table *a, const rule_table *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

// Bit n of `birth` and of `survival` is for n live neighbours.
rule_table table_of_counts(unsigned birth, unsigned survival);

// Whether it depends only on the centre and the number of live neighbours. If so, the first also
// gives its birth and its survival.
bool table_has_counts(const rule_table *table, unsigned counts[2]);
bool table_is_life_like(const rule_table *table);

// The rule on a board whose left and right are exchanged, or whose rows and columns are.
rule_table table_mirrored(const rule_table *table);
rule_table table_transposed(const rule_table *table);
