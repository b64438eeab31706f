// From a rule's table to a small circuit.
#pragma once

#include "kernels/circuit/circuit.h"

// The result depends on the arguments alone. The time is in proportion to `patience`. False if
// memory runs out, or if no circuit fits a life_circuit.
bool circuit_search(life_circuit *circuit, const rule_table *table, gate_set gates, int patience,
                    uint64_t seed);
