// A netlist that is being changed, and the ways to give it a signal that meets a demand.
#pragma once

#include "kernels/circuit/netlist.h"

typedef struct {
    int count;
    uint16_t at[NETLIST_MAX_SIGNALS];
} signal_list;

enum { DRAFT_HASH_SLOTS = 1024 };

typedef struct {
    netlist *net;
    int blocks;
    uint64_t random;
    int64_t work; // signals looked at, which stands for the time
    case_set values[NETLIST_MAX_SIGNALS];
    signal_list usable;               // what a new gate may read
    uint16_t slots[DRAFT_HASH_SLOTS]; // for match.c, which leaves them zero
} circuit_draft;

// From 0 up to the limit.
static inline int draft_draw(circuit_draft *draft, int limit)
{
    draft->random = draft->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (int)((draft->random >> 32) * (uint64_t)limit >> 32);
}

static inline int draft_draw_from(circuit_draft *draft, const signal_list *list)
{
    return list->at[draft_draw(draft, list->count)];
}

static inline void draft_simulate(circuit_draft *draft, int signal)
{
    const logic_gate gate = draft->net->gates[signal];
    case_set *values = draft->values;
    cases_of_gate(&values[signal], gate.table, &values[gate.in[0]], &values[gate.in[1]],
                  &values[gate.in[2]], draft->blocks);
}

// Gives the new gate's signal. A netlist that becomes full is wrong from then on.
static inline int draft_add(circuit_draft *draft, logic_gate gate)
{
    if (netlist_is_full(draft->net)) return 0;
    const int signal = draft->net->count++;
    draft->net->gates[signal] = gate;
    draft_simulate(draft, signal);
    return draft->usable.at[draft->usable.count++] = signal;
}

static inline int draft_add_two(circuit_draft *draft, int table, int a, int b)
{
    return draft_add(draft, gate_of_two(table, a, b));
}

// These give a signal that meets the demand, chosen at random, or else NO_SIGNAL. The first takes a
// usable signal or one new gate, and the second two new gates. The signal is to replace the gate
// `old`, or NO_SIGNAL.
int draft_match(circuit_draft *draft, const case_demand *demand, int old);
int draft_match_two(circuit_draft *draft, const case_demand *demand, int old);

// Takes as many gates as it needs. `noise` is how many thousandths worse than the best a choice may
// be.
int draft_build(circuit_draft *draft, const case_demand *demand, int noise);
