#include "kernels/circuit/circuit.h"

bool gate_is_among(unsigned table, gate_set gates)
{
    switch (table) {
    case GATE_AND:
    case GATE_OR:
    case GATE_XOR:
    case GATE_AND_NOT: return true;
    case GATE_SELECT: return gates >= GATES_SELECT;
    case GATE_XOR3:
    case GATE_XOR_AND_NOT: return gates >= GATES_SHA3;
    default: return gates >= GATES_ANY_THREE && table % 2 == 0 && gate_reads_all(table);
    }
}

// Gives signals from `first` on their values, in 64 states at once. False if a gate is not in the
// set, or reads a signal that has no value yet.
static bool run_gates(uint64_t *values, bool *known, int first, const logic_gate *gates, int count,
                      gate_set set)
{
    for (int i = 0; i < count; i++) {
        const uint16_t *in = gates[i].in;
        for (int k = 0; k < 3; k++)
            if (in[k] >= first + i || !known[in[k]]) return false;
        if (!gate_is_among(gates[i].table, set)) return false;
        values[first + i] = GATE_VALUE(gates[i].table, values[in[0]], values[in[1]], values[in[2]]);
        known[first + i] = true;
    }
    return true;
}

// A state has four bits for each row, with the top left cell in bit 11.
static bool check_states(const life_circuit *circuit, const rule_table *table, gate_set gates,
                         int first)
{
    uint64_t values[PAIR_INPUTS + PAIR_MAX_GATES] = {0};
    bool known[PAIR_INPUTS + PAIR_MAX_GATES] = {0};
    for (int x = 0; x < 4; x++) {
        const int column = x * COLUMN_SIGNALS;
        for (int y = 0; y < COLUMN_CELLS; y++) {
            known[column + y] = true;
            for (int i = 0; i < 64; i++)
                values[column + y] |= (uint64_t)((first + i) >> (11 - 4 * y - x) & 1) << i;
        }
        if (!run_gates(values + column, known + column, COLUMN_CELLS, circuit->column,
                       circuit->column_gates, gates))
            return false;
    }
    if (!run_gates(values, known, PAIR_INPUTS, circuit->pair, circuit->pair_gates, gates))
        return false;
    for (int cell = 0; cell < 2; cell++)
        for (int i = 0; i < 64; i++) {
            const int state = (first + i) >> (1 - cell), next = circuit->next[cell];
            const int cells = (state >> 2 & 0700) | (state >> 1 & 070) | (state & 07);
            if (!known[next] || (values[next] >> i & 1) != table_get(table, cells)) return false;
        }
    return true;
}

bool circuit_check(const life_circuit *circuit, const rule_table *table, gate_set gates)
{
    for (int first = 0; first < 1 << 12; first += 64)
        if (!check_states(circuit, table, gates, first)) return false;
    return true;
}
