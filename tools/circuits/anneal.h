// Simulated annealing over circuits of a fixed number of gates. Its energy is the number of wrong
// bits in the outputs' truth tables.
#pragma once

#include "tools/circuits/netlist.h"

typedef struct {
    int three, two; // by their inputs
} gate_budget;

typedef struct {
    gate_budget shared, own;
    uint64_t seed;
    int64_t steps;
    int heat; // the temperature at the start, in hundredths of a wrong bit
} anneal_plan;

// One cooling from a random circuit, which leaves its last one in `net`. Returns the fewest wrong
// bits that it saw, and stops if that is 0. It uses integers alone, so a plan gives the same
// circuit on every machine.
int anneal(netlist *net, const circuit_problem *problem, anneal_plan plan);
