// A random walk among right circuits.
//
// It starts from the smallest of some that were built by splitting. A move takes one gate, works
// out the cases in which its value reaches the output, and replaces it with any other signal that
// agrees in those. Gates that nothing reads any more drop out. Only integers decide anything.
#include "kernels/circuit/search.h"

#include "base/integer.h"
#include "kernels/circuit/draft.h"

#include <limits.h>
#include <stdlib.h>

typedef struct {
    int64_t work; // of a run
    int runs;
    int building; // the percentage of a run that goes into its first circuit
    int heat;     // a move may add half an operation with this chance in a thousand, and so on
} walk_plan;

typedef struct {
    cell_problem problem;
    circuit_draft draft;
    netlist *spare, nets[2], best, first;
    int cost, best_cost;
    case_set flipped[NETLIST_MAX_SIGNALS];
} circuit_walk;

static void simulate(circuit_walk *walk)
{
    for (int s = walk->problem.input_count; s < walk->draft.net->count; s++)
        draft_simulate(&walk->draft, s);
    walk->draft.work += walk->draft.net->count;
}

typedef struct {
    int lo, hi;
} signal_sum;

// The gates on b and c serve both cells of a pair.
static signal_sum add3(circuit_draft *draft, int a, int b, int c)
{
    const int differ = draft_add_two(draft, GATE_XOR, b, c);
    const int lo = draft_add_two(draft, GATE_XOR, differ, a);
    if (draft->net->problem->gates != GATES_TWO_INPUTS)
        return (signal_sum){lo, draft_add(draft, (logic_gate){GATE_SELECT, {differ, a, b}})};
    const int both = draft_add_two(draft, GATE_AND, b, c);
    return (signal_sum){
        lo, draft_add_two(draft, GATE_OR, both, draft_add_two(draft, GATE_AND, differ, a))};
}

// Builds a circuit into the spare netlist, and gives its cost. It may use the bits of the number of
// live cells, which decides most cases of most rules.
static int build_anew(circuit_walk *walk)
{
    const cell_problem *problem = &walk->problem;
    circuit_draft *draft = &walk->draft;
    draft->net->count = draft->usable.count = problem->input_count;
    for (int s = 0; s < problem->input_count; s++) draft->usable.at[s] = s;
    const signal_sum ones = add3(draft, problem->lo[0], problem->lo[1], problem->lo[2]);
    const signal_sum twos = add3(draft, problem->hi[0], problem->hi[1], problem->hi[2]);
    draft_add_two(draft, GATE_XOR, ones.hi, twos.lo);
    draft_add_two(draft, GATE_XOR, twos.hi, draft_add_two(draft, GATE_AND, ones.hi, twos.lo));

    draft->net->output = draft_build(draft, &problem->wanted, 2 << draft_draw(draft, 9));
    draft->work += draft->net->count;
    if (netlist_is_full(draft->net)) return INT_MAX;
    return netlist_trim(walk->spare, draft->net, NO_SIGNAL, NO_SIGNAL);
}

// Finds what the output demands of a gate, and which signals don't depend on that gate.
static void find_demand(circuit_walk *walk, int signal, case_demand *demand)
{
    circuit_draft *draft = &walk->draft;
    const netlist *net = draft->net;
    const case_set *values = draft->values, *changed[NETLIST_MAX_SIGNALS];
    for (int i = 0; i < draft->blocks; i++)
        walk->flipped[signal].block[i] = ~values[signal].block[i];
    draft->usable.count = 0;
    for (int s = 0; s < net->count; s++) {
        const uint16_t *in = net->gates[s].in;
        const bool depends = s > signal && (changed[in[0]] != &values[in[0]]) |
                                               (changed[in[1]] != &values[in[1]]) |
                                               (changed[in[2]] != &values[in[2]]);
        changed[s] = depends || s == signal ? &walk->flipped[s] : &values[s];
        if (depends)
            cases_of_gate(&walk->flipped[s], net->gates[s].table, changed[in[0]], changed[in[1]],
                          changed[in[2]], draft->blocks);
        else if (s != signal)
            draft->usable.at[draft->usable.count++] = s;
    }
    for (int i = 0; i < draft->blocks; i++) {
        const case_block matters = changed[net->output]->block[i] ^ values[net->output].block[i];
        demand->on.block[i] = matters & values[signal].block[i];
        demand->off.block[i] = matters & ~values[signal].block[i];
    }
    draft->work += net->count;
}

static void move(circuit_walk *walk, int heat)
{
    circuit_draft *draft = &walk->draft;
    netlist *net = draft->net;
    const int count = net->count;
    const int signal = count - 1 - draft_draw(draft, count - walk->problem.input_count);
    case_demand demand;
    find_demand(walk, signal, &demand);
    int found = draft_draw(draft, 5) ? draft_match(draft, &demand, signal) : NO_SIGNAL;
    if (found == NO_SIGNAL) found = draft_match_two(draft, &demand, signal);
    bool accepted = found != NO_SIGNAL && !netlist_is_full(net);
    const int cost = accepted ? netlist_trim(walk->spare, net, signal, found) : 0;
    for (int more = cost - walk->cost; accepted && more > 0; more -= SHARED_GATE_COST)
        accepted = draft_draw(draft, 1000) < heat ||
                   (more < SHARED_GATE_COST && draft_draw(draft, 4) == 0);
    net->count = count;
    if (!accepted) return;
    draft->net = walk->spare, walk->spare = net, walk->cost = cost;
    simulate(walk);
}

static void run(circuit_walk *walk, walk_plan plan)
{
    circuit_draft *draft = &walk->draft;
    draft->work = 0;
    walk->cost = INT_MAX;
    while (draft->work < plan.work * plan.building / 100) {
        const int cost = build_anew(walk);
        if (cost < walk->cost) walk->cost = cost, walk->first = *walk->spare;
    }
    if (walk->cost == INT_MAX) return;
    *draft->net = walk->first;
    simulate(walk);
    for (;; move(walk, plan.heat)) {
        if (walk->cost < walk->best_cost) walk->best = *draft->net, walk->best_cost = walk->cost;
        if (draft->work >= plan.work || draft->net->count == walk->problem.input_count) return;
    }
}

// Other rules than Life-like ones get work by the size of a first circuit, and they depend more on
// how a run begins. Gates of three inputs are half as many, and their circuits grow more easily.
static walk_plan plan_walk(circuit_walk *walk)
{
    const cell_problem *problem = &walk->problem;
    const bool two_inputs = problem->gates == GATES_TWO_INPUTS;
    if (problem->blocks == 1) return (walk_plan){250000, 3, 10, two_inputs ? 300 : 100};
    build_anew(walk);
    const int64_t gates =
        (int64_t)(walk->draft.net->count - problem->input_count) * (two_inputs ? 1 : 2);
    return (walk_plan){min64(1000 * gates * gates, 4500000), 1, 40, two_inputs ? 100 : 33};
}

bool circuit_search(life_circuit *circuit, const rule_table *table, gate_set gates, int patience,
                    uint64_t seed)
{
    circuit_walk *walk = calloc(1, sizeof *walk);
    if (!walk) return false;
    cell_problem *problem = &walk->problem;
    problem_init(problem, table, gates);
    walk->nets[0].problem = problem;
    walk->draft.net = &walk->nets[0], walk->spare = &walk->nets[1];
    walk->draft.blocks = problem->blocks;
    walk->draft.random = seed * UINT64_C(0x9e3779b97f4a7c15);
    memcpy(walk->draft.values, problem->values, sizeof problem->values);
    walk->best_cost = INT_MAX;

    walk_plan plan = plan_walk(walk);
    plan.work *= patience;
    for (int i = 0; i < plan.runs; i++) run(walk, plan);
    const bool found = walk->best_cost < INT_MAX;
    if (found) netlist_to_circuit(&walk->best, circuit);
    free(walk);
    return found;
}
