// Sets of the cases in which a circuit must be right. A signal's value is the set in which it is 1.
#pragma once

#include "kernels/circuit/circuit.h"

typedef uint64_t case_block __attribute__((vector_size(16)));
enum { BLOCK_CASES = 128, MAX_BLOCKS = TABLE_CASES / BLOCK_CASES };

// Only the first `blocks` are in use.
typedef struct {
    case_block block[MAX_BLOCKS];
} case_set;

// The cases in which a signal must be 1, and those in which it must be 0.
typedef struct {
    case_set on, off;
} case_demand;

// Whether `a` has a case in which `b` has that value.
static inline bool cases_meet(const case_set *a, const case_set *b, bool value, int blocks)
{
    case_block both = {0};
    for (int i = 0; i < blocks; i++) both |= a->block[i] & (value ? b->block[i] : ~b->block[i]);
    return both[0] | both[1];
}

static inline bool cases_any(const case_set *a, int blocks)
{
    return cases_meet(a, a, true, blocks);
}

// The plainest x86-64 has no instruction to count bits, so this adds them up in place.
static inline int cases_in_both(const case_set *a, const case_set *b, int blocks)
{
    case_block bytes = {0};
    for (int i = 0; i < blocks; i++) {
        case_block sums = a->block[i] & b->block[i];
        sums -= sums >> 1 & 0x5555555555555555;
        sums = (sums & 0x3333333333333333) + (sums >> 2 & 0x3333333333333333);
        bytes += (sums + (sums >> 4)) & 0x0f0f0f0f0f0f0f0f;
    }
    const uint64_t both = bytes[0] + bytes[1];
    return (int)(((both + (both >> 8)) & 0x00ff00ff00ff00ff) * 0x0001000100010001 >> 48);
}

static inline void cases_of_gate(case_set *to, unsigned table, const case_set *a, const case_set *b,
                                 const case_set *c, int blocks)
{
    if (gate_has_two_inputs(table)) // most have, and this takes a third of the time
        for (int i = 0; i < blocks; i++)
            to->block[i] = GATE_VALUE(table, a->block[i], b->block[i], 0);
    else
        for (int i = 0; i < blocks; i++)
            to->block[i] = GATE_VALUE(table, a->block[i], b->block[i], c->block[i]);
}

// The part of a demand in which `by` has that value.
static inline void demand_where(case_demand *part, const case_demand *demand, const case_set *by,
                                bool value, int blocks)
{
    for (int i = 0; i < blocks; i++) {
        const case_block within = value ? by->block[i] : ~by->block[i];
        part->on.block[i] = demand->on.block[i] & within;
        part->off.block[i] = demand->off.block[i] & within;
    }
}
