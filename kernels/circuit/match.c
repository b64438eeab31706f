// Finding one or two gates that meet a demand.
#include "kernels/circuit/draft.h"

// These are compiled for each number of blocks.
#define INLINE static inline __attribute__((always_inline))

// The usable signals, by how they could serve a demand.
typedef struct {
    signal_list cover_on;  // an input of AND, or the first of AND_NOT
    signal_list avoid_on;  // the second of AND_NOT
    signal_list avoid_off; // an input of OR
    signal_list equal;
} sorted_signals;

// One of the gates that were offered, each with the same chance.
typedef struct {
    logic_gate gate, old;
    int count;
} gate_choice;

INLINE void add_if(signal_list *list, int signal, bool wanted)
{
    list->at[list->count] = signal;
    list->count += wanted;
}

INLINE void sort_signals(circuit_draft *draft, const case_demand *demand, sorted_signals *by,
                         int blocks)
{
    by->cover_on.count = by->avoid_on.count = by->avoid_off.count = by->equal.count = 0;
    for (int k = 0; k < draft->usable.count; k++) {
        const int signal = draft->usable.at[k];
        const case_set *value = &draft->values[signal];
        const bool covers = !cases_meet(&demand->on, value, false, blocks);
        const bool avoids = !cases_meet(&demand->off, value, true, blocks);
        add_if(&by->cover_on, signal, covers);
        add_if(&by->avoid_on, signal, !cases_meet(&demand->on, value, true, blocks));
        add_if(&by->avoid_off, signal, avoids);
        add_if(&by->equal, signal, covers & avoids);
    }
    draft->work += draft->usable.count;
}

static bool reads(logic_gate gate, int signal)
{
    return gate.in[0] == signal || gate.in[1] == signal || gate.in[2] == signal;
}

static void offer(circuit_draft *draft, gate_choice *choice, logic_gate gate)
{
    const logic_gate old = choice->old;
    const bool is_old = gate.table == old.table && reads(old, gate.in[0]) &&
                        reads(old, gate.in[1]) && reads(old, gate.in[2]);
    if (!is_old && draft_draw(draft, ++choice->count) == 0) choice->gate = gate;
}

// Offers the gates whose second input settles the cases that the first leaves open. Those are the
// cases of `open` in which the first is `undecided`, and there the second must be `wanted`.
INLINE void offer_pairs(circuit_draft *draft, gate_choice *choice, int table,
                        const signal_list *firsts, const signal_list *seconds, const case_set *open,
                        int blocks)
{
    const bool undecided = table != GATE_OR, wanted = table != GATE_AND;
    for (int j = 0; j < firsts->count; j++) {
        const int a = firsts->at[j];
        case_set rest;
        for (int i = 0; i < blocks; i++)
            rest.block[i] = open->block[i] &
                            (undecided ? draft->values[a].block[i] : ~draft->values[a].block[i]);
        for (int k = 0; k < (firsts == seconds ? j : seconds->count); k++)
            if (!cases_meet(&rest, &draft->values[seconds->at[k]], !wanted, blocks))
                offer(draft, choice, gate_of_two(table, a, seconds->at[k]));
    }
}

// The hash of an exclusive or is the exclusive or of the hashes.
INLINE unsigned linear_hash(const case_set *value, const case_demand *demand, int blocks)
{
    case_block folded = {0};
    for (int i = 0; i < blocks; i++)
        folded = (folded << 3 | folded >> 61) ^
                 (value->block[i] & (demand->on.block[i] | demand->off.block[i]));
    uint64_t word = folded[0] ^ (folded[1] << 7 | folded[1] >> 57);
    word ^= word >> 33;
    word ^= word >> 19;
    return (word ^ word >> 10) % DRAFT_HASH_SLOTS;
}

INLINE void offer_xors(circuit_draft *draft, gate_choice *choice, const case_demand *demand,
                       int blocks)
{
    const signal_list *usable = &draft->usable;
    const case_set *values = draft->values;
    const unsigned wanted = linear_hash(&demand->on, demand, blocks);
    uint16_t hashes[NETLIST_MAX_SIGNALS], earlier[NETLIST_MAX_SIGNALS]; // chains count from 1
    const int count = usable->count;
    for (int k = 0; k < count; k++) {
        const int a = usable->at[k];
        hashes[k] = linear_hash(&values[a], demand, blocks);
        for (int link = draft->slots[hashes[k] ^ wanted]; link; link = earlier[link - 1]) {
            const int b = usable->at[link - 1];
            case_set differ;
            cases_of_gate(&differ, GATE_XOR, &values[a], &values[b], &values[b], blocks);
            if (!cases_meet(&demand->on, &differ, false, blocks) &&
                !cases_meet(&demand->off, &differ, true, blocks))
                offer(draft, choice, gate_of_two(GATE_XOR, a, b));
        }
        earlier[k] = draft->slots[hashes[k]];
        draft->slots[hashes[k]] = k + 1;
    }
    for (int k = 0; k < count; k++) draft->slots[hashes[k]] = 0;
}

// Offers a gate on these inputs whose table has all bits of `ones` and none of `zeros`.
static void offer_table(circuit_draft *draft, gate_choice *choice, const int in[3], unsigned ones,
                        unsigned zeros)
{
    const gate_set gates = draft->net->problem->gates;
    if (gates >= GATES_ANY_THREE) {
        const unsigned table = ones | (2 * draft_draw(draft, 128) & ~zeros);
        if (gate_is_among(table, gates) && gate_reads_all(table))
            offer(draft, choice, (logic_gate){table, {in[0], in[1], in[2]}});
        return;
    }
    static const unsigned tables[] = {GATE_SELECT, GATE_XOR3, GATE_XOR_AND_NOT};
    static const unsigned inputs[] = {GATE_A, GATE_B, GATE_C};
    for (int kind = 0; kind < (gates == GATES_SHA3 ? 3 : 1); kind++)
        for (int order = 0; order < 6; order++) {
            const int a = order / 2, b = (a + 1 + order % 2) % 3, c = 3 - a - b;
            if ((GATE_VALUE(tables[kind], inputs[a], inputs[b], inputs[c]) & (ones | zeros)) ==
                ones)
                offer(draft, choice, (logic_gate){tables[kind], {in[a], in[b], in[c]}});
        }
}

// Two bits of a table: whether `cases` has one in which c is 0, and one in which it is 1.
INLINE unsigned entries_met(const case_set *cases, const case_set *c, int blocks)
{
    return cases_meet(cases, c, false, blocks) + 2 * cases_meet(cases, c, true, blocks);
}

INLINE void offer_third_inputs(circuit_draft *draft, gate_choice *choice, const case_demand *demand,
                               int a, int b, int blocks)
{
    // Where a and b leave both values open, c must be the demand or its inverse. One word of such
    // a quarter rules out most signals.
    case_demand quarters[4];
    uint64_t on = 0, open = 0;
    for (int q = 0; q < 4; q++) {
        demand_where(&quarters[q], demand, &draft->values[a], q / 2, blocks);
        demand_where(&quarters[q], &quarters[q], &draft->values[b], q % 2, blocks);
        const uint64_t ones = quarters[q].on.block[0][0], zeros = quarters[q].off.block[0][0];
        if (ones && zeros) on = ones, open = ones | zeros;
    }
    for (int k = 0; k < draft->usable.count; k++) {
        const int c = draft->usable.at[k];
        const uint64_t differ = (draft->values[c].block[0][0] & open) ^ on;
        if ((differ && differ != open) || c == a || c == b) continue;
        unsigned ones = 0, zeros = 0;
        for (int q = 0; q < 4 && !(ones & zeros); q++) {
            ones |= entries_met(&quarters[q].on, &draft->values[c], blocks) << 2 * q;
            zeros |= entries_met(&quarters[q].off, &draft->values[c], blocks) << 2 * q;
            draft->work += 1;
        }
        if (!(ones & zeros)) offer_table(draft, choice, (int[]){a, b, c}, ones, zeros);
    }
    draft->work += draft->usable.count / 4;
}

// An input of the gate `old` or of one of those, or without such a gate any usable signal.
static int draw_near(circuit_draft *draft, int old)
{
    if (old == NO_SIGNAL) return draft_draw_from(draft, &draft->usable);
    const netlist *net = draft->net;
    const int input = net->gates[old].in[draft_draw(draft, 3)];
    const bool further = input >= net->problem->input_count && draft_draw(draft, 2);
    return further ? net->gates[input].in[draft_draw(draft, 3)] : input;
}

// All gates of two inputs are tried, and some of three.
INLINE int match(circuit_draft *draft, const case_demand *demand, int old, int blocks)
{
    sorted_signals by;
    sort_signals(draft, demand, &by, blocks);
    if (by.equal.count) return draft_draw_from(draft, &by.equal);

    gate_choice choice = {0};
    if (old != NO_SIGNAL) choice.old = draft->net->gates[old];
    offer_pairs(draft, &choice, GATE_AND, &by.cover_on, &by.cover_on, &demand->off, blocks);
    offer_pairs(draft, &choice, GATE_AND_NOT, &by.cover_on, &by.avoid_on, &demand->off, blocks);
    offer_pairs(draft, &choice, GATE_OR, &by.avoid_off, &by.avoid_off, &demand->on, blocks);
    offer_xors(draft, &choice, demand, blocks);
    const int tries = draft->net->problem->gates == GATES_TWO_INPUTS ? 0
                      : old == NO_SIGNAL                             ? 20
                                                                     : 4;
    for (int i = 0; i < tries; i++) {
        const int a = draw_near(draft, old);
        const int b = draw_near(draft, draft_draw(draft, 2) ? old : NO_SIGNAL);
        if (a != b) offer_third_inputs(draft, &choice, demand, a, b, blocks);
    }
    return choice.count ? draft_add(draft, choice.gate) : NO_SIGNAL;
}

int draft_match(circuit_draft *draft, const case_demand *demand, int old)
{
    return draft->blocks == 1 ? match(draft, demand, old, 1)
                              : match(draft, demand, old, MAX_BLOCKS);
}

// A gate of two inputs, of which one is still open.
typedef struct {
    int table, known;
    bool known_is_second;
} open_gate;

static open_gate draw_open_gate(circuit_draft *draft, const sorted_signals *by, int old)
{
    enum { XOR_WEIGHT = 8 }; // an exclusive or can begin with any signal
    const struct {
        const signal_list *known;
        open_gate gate;
    } ways[] = {{&by->cover_on, {GATE_AND}},
                {&by->cover_on, {GATE_AND_NOT}},
                {&by->avoid_on, {GATE_AND_NOT, .known_is_second = true}},
                {&by->avoid_off, {GATE_OR}}};
    int k = draft_draw(draft, 2 * by->cover_on.count + by->avoid_on.count + by->avoid_off.count +
                                  XOR_WEIGHT);
    for (size_t i = 0; i < sizeof ways / sizeof *ways; k -= ways[i++].known->count)
        if (k < ways[i].known->count)
            return (open_gate){ways[i].gate.table, ways[i].known->at[k],
                               ways[i].gate.known_is_second};
    return (open_gate){GATE_XOR, draw_near(draft, draft_draw(draft, 2) ? old : NO_SIGNAL)};
}

int draft_match_two(circuit_draft *draft, const case_demand *demand, int old)
{
    enum { TRIES = 3 };
    sorted_signals by;
    sort_signals(draft, demand, &by, draft->blocks);
    for (int attempt = 0; attempt < TRIES; attempt++) {
        const open_gate gate = draw_open_gate(draft, &by, old);
        // The open input must be 1 wherever 0 would make the gate wrong, and the other way round.
        case_demand rest;
        for (int value = 0; value < 2; value++)
            for (int i = 0; i < draft->blocks; i++) {
                const case_block known = draft->values[gate.known].block[i],
                                 open = (case_block){0} - (uint64_t)value;
                const case_block result = gate.known_is_second
                                              ? GATE_VALUE(gate.table, open, known, 0)
                                              : GATE_VALUE(gate.table, known, open, 0);
                (value ? &rest.off : &rest.on)->block[i] =
                    (demand->on.block[i] & ~result) | (demand->off.block[i] & result);
            }
        const int found = draft_match(draft, &rest, old);
        if (found == NO_SIGNAL) continue;
        return gate.known_is_second ? draft_add_two(draft, gate.table, found, gate.known)
                                    : draft_add_two(draft, gate.table, gate.known, found);
    }
    return NO_SIGNAL;
}
