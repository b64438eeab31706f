#include "kernels/circuit/netlist.h"

static bool are_twins(const cell_problem *problem, int a, int b)
{
    return a < problem->input_count && problem->inputs[a].twin == b;
}

// Marks the signals that are the same for both cells of a pair.
static void find_shared(const netlist *net, bool shared[NETLIST_MAX_SIGNALS])
{
    const cell_problem *problem = net->problem;
    for (int s = 0; s < problem->input_count; s++) shared[s] = are_twins(problem, s, s);
    for (int s = problem->input_count; s < net->count; s++) {
        const logic_gate gate = net->gates[s];
        shared[s] = (shared[gate.in[0]] & shared[gate.in[1]] & shared[gate.in[2]]) ||
                    (are_twins(problem, gate.in[0], gate.in[1]) && gate_commutes(gate.table));
    }
}

typedef struct {
    netlist *to;
    const netlist *from;
    int old, replacement;
    unsigned column_gates;
    uint16_t copy[NETLIST_MAX_SIGNALS]; // of each gate, or 0
} trimming;

static int copy_gate(trimming *t, int signal);

static inline int copy_signal(trimming *t, int signal)
{
    const cell_problem *problem = t->from->problem;
    if (signal == t->old) signal = t->replacement;
    if (signal >= problem->input_count)
        return t->copy[signal] ? t->copy[signal] : copy_gate(t, signal);
    t->column_gates |= problem->inputs[signal].column_gates;
    return signal;
}

static int copy_gate(trimming *t, int signal)
{
    logic_gate gate = t->from->gates[signal];
    gate.in[0] = copy_signal(t, gate.in[0]);
    gate.in[1] = copy_signal(t, gate.in[1]);
    gate.in[2] = gate_has_two_inputs(gate.table) ? gate.in[1] : copy_signal(t, gate.in[2]);
    t->to->gates[t->to->count] = gate;
    return t->copy[signal] = t->to->count++;
}

static int gate_cost(logic_gate gate, gate_set gates)
{
    if (gates != GATES_DEAR_THREE) return SHARED_GATE_COST;
    return gate_has_two_inputs(gate.table) ? SHARED_GATE_COST - 1 : SHARED_GATE_COST + 1;
}

int netlist_trim(netlist *to, const netlist *from, int old, int replacement)
{
    trimming t;
    t.to = to, t.from = from, t.old = old, t.replacement = replacement, t.column_gates = 0;
    memset(t.copy, 0, from->count * sizeof *t.copy);
    to->problem = from->problem;
    to->count = from->problem->input_count;
    to->output = copy_signal(&t, from->output);

    bool shared[NETLIST_MAX_SIGNALS];
    find_shared(to, shared);
    const cell_problem *problem = to->problem;
    int cost = 0;
    for (unsigned rest = t.column_gates >> COLUMN_CELLS; rest; rest &= rest - 1)
        cost += 2 * gate_cost(problem->column[__builtin_ctz(rest)], problem->gates);
    for (int s = problem->input_count; s < to->count; s++)
        cost += (2 - shared[s]) * gate_cost(to->gates[s], problem->gates);
    return cost;
}

static logic_gate rewired(logic_gate gate, const uint16_t *places)
{
    return (logic_gate){gate.table, {places[gate.in[0]], places[gate.in[1]], places[gate.in[2]]}};
}

// Takes the column's gates that the netlist needs, and says where each signal of a column went.
static void take_column(const netlist *net, life_circuit *circuit, uint16_t places[COLUMN_SIGNALS])
{
    const cell_problem *problem = net->problem;
    unsigned needed =
        net->output < problem->input_count ? problem->inputs[net->output].column_gates : 0;
    for (int s = problem->input_count; s < net->count; s++)
        for (int k = 0; k < 3; k++)
            if (net->gates[s].in[k] < problem->input_count)
                needed |= problem->inputs[net->gates[s].in[k]].column_gates;
    for (int s = 0; s < COLUMN_SIGNALS; s++) {
        places[s] = s < COLUMN_CELLS ? s : COLUMN_CELLS + circuit->column_gates;
        if (needed >> s & 1)
            circuit->column[circuit->column_gates++] =
                rewired(problem->column[s - COLUMN_CELLS], places);
    }
}

void netlist_to_circuit(const netlist *net, life_circuit *circuit)
{
    const cell_problem *problem = net->problem;
    *circuit = (life_circuit){0};
    uint16_t in_column[COLUMN_SIGNALS], places[2][NETLIST_MAX_SIGNALS];
    take_column(net, circuit, in_column);
    bool shared[NETLIST_MAX_SIGNALS];
    find_shared(net, shared);
    for (int cell = 0; cell < 2; cell++) {
        for (int s = 0; s < problem->input_count; s++) {
            const int offered = problem->inputs[s].in_pair[cell], within = offered % COLUMN_SIGNALS;
            places[cell][s] = offered - within + in_column[within];
        }
        for (int s = problem->input_count; s < net->count; s++) {
            const bool known = cell == 1 && shared[s];
            places[cell][s] = known ? places[0][s] : PAIR_INPUTS + circuit->pair_gates;
            if (!known) circuit->pair[circuit->pair_gates++] = rewired(net->gates[s], places[cell]);
        }
        circuit->next[cell] = places[cell][net->output];
    }
}
