// Life by its definition, one byte per cell. Shares no code with the vector kernels.
#pragma once

#include "kernels/kernel.h"

// The next state of `count` cells of `row`. Reads one cell beyond both ends of the three rows.
void reference_row(uint8_t *restrict next, const uint8_t *above, const uint8_t *row,
                   const uint8_t *below, int64_t count, const rule_table *table);

// A table for many rows. A Life-like one goes by counts, which is several times as fast.
typedef struct {
    rule_table table;
    bool is_life_like;
    unsigned counts[2]; // for a dead centre and a live one: bit n is for n live neighbours
} reference_rule;

reference_rule reference_prepare(rule_table table);
void reference_prepared_row(uint8_t *restrict next, const uint8_t *above, const uint8_t *row,
                            const uint8_t *below, int64_t count, const reference_rule *rule);
