// A circuit as a list of gates.
#pragma once

#include "tools/circuits/problem.h"

#include <stdio.h>

enum { NETLIST_MAX_GATES = 48, NETLIST_MAX_SIGNALS = PROBLEM_MAX_INPUTS + NETLIST_MAX_GATES };

// The two-input gates that every instruction set has. They take b and c, and ignore a.
enum {
    TABLE_AND = 0x88,
    TABLE_OR = 0xee,
    TABLE_XOR = 0x66,
    TABLE_ONLY_B = 0x44,
    TABLE_ONLY_C = 0x22,
};

// Its value is bit 4a + 2b + c of the table.
typedef struct {
    int arity, input[3];
    unsigned table;
} logic_gate;

// Signals are numbered: first the problem's inputs, then the gates. The last are its outputs.
typedef struct {
    const circuit_problem *problem;
    int gate_count;
    int shared; // so many first gates read only the common inputs, and one another
    logic_gate gates[NETLIST_MAX_SIGNALS]; // by signal
    int order[NETLIST_MAX_GATES];          // the gates' signals, each after those that it reads
} netlist;

static inline int netlist_signals(const netlist *net)
{
    return net->problem->input_count + net->gate_count;
}

static inline int netlist_output(const netlist *net, int output)
{
    return netlist_signals(net) - net->problem->output_count + output;
}

// As the body of a C function, without the gates that no output needs.
void netlist_print(const netlist *net, FILE *file);
