// A circuit for one cell, in the form in which it is searched for.
//
// Its inputs are signals of the cell's column and of the two beside it. Each signal has its value
// in every case that matters, so two signals are compared with a few operations.
#pragma once

#include "kernels/circuit/cases.h"

enum { NETLIST_MAX_SIGNALS = 3 * COLUMN_SIGNALS + PAIR_MAX_GATES / 2, NO_SIGNAL = -1 };

typedef struct {
    uint16_t in_pair[2];   // what it is for the first cell of a pair, and for the second
    uint16_t column_gates; // a bit for each column signal that it needs
    int twin;              // the input that is for the first cell what this is for the second
} cell_input;

typedef struct {
    gate_set gates;
    const logic_gate *column; // the gates that a column may have
    int blocks, input_count;
    cell_input inputs[3 * COLUMN_SIGNALS];
    case_set values[3 * COLUMN_SIGNALS];
    case_demand wanted;
    int lo[3], hi[3]; // the inputs that count each column
} cell_problem;

// Signals are the problem's inputs, and then the gates. The last is the output, once it is trimmed.
typedef struct {
    const cell_problem *problem;
    int count, output;
    logic_gate gates[NETLIST_MAX_SIGNALS]; // by signal
} netlist;

void problem_init(cell_problem *problem, const rule_table *table, gate_set gates);

static inline bool netlist_is_full(const netlist *net)
{
    return net->count == net->problem->input_count + PAIR_MAX_GATES / 2;
}

// Of an average gate that both cells of a pair share. Others cost twice as much.
enum { SHARED_GATE_COST = 4 };

// Copies the gates that the output needs, with `replacement` in place of the signal `old`, which
// may be NO_SIGNAL. Gives the cost of a pair.
int netlist_trim(netlist *to, const netlist *from, int old, int replacement);

void netlist_to_circuit(const netlist *net, life_circuit *circuit);
