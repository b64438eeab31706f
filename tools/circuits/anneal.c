// A step takes one gate, and works out for every case whether flipping it would make an output
// right or wrong. That prices any other gate in its place with a few population counts. So the step
// can weigh all signals for one of the gate's inputs, with all tables, and not just one at random.
#include "tools/circuits/anneal.h"

#include <limits.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))

enum { UNIT = 1 << 16 }; // of energy, to a wrong bit

typedef struct {
    netlist *net;
    uint64_t random;
    int64_t temperature; // in UNITs
    truth_table value[NETLIST_MAX_SIGNALS];
} annealer;

// What depends on one gate.
typedef struct {
    int signal;
    uint64_t cone;                            // it and the signals that it feeds
    truth_table flipped[NETLIST_MAX_SIGNALS]; // their values if it were inverted
    // The cases where an output is right only if the gate is 0, or only if it is 1. They are sorted
    // by the values of the two inputs that the gate keeps: [word][8 * output + 4 * wanted + kept].
    uint64_t wants[PROBLEM_MAX_WORDS][8 * PROBLEM_MAX_OUTPUTS];
} influence;

static int draw_below(annealer *an, int limit)
{
    an->random = an->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (int)((an->random >> 32) * (uint64_t)limit >> 32);
}

// About exponentially distributed. Choosing the best after adding this is close to choosing by
// Boltzmann's weights.
static int64_t noise(annealer *an)
{
    const int bits = draw_below(an, INT_MAX);
    return an->temperature * (__builtin_clz(bits | 0x100) << 8 | (bits & 0xff)) >> 8;
}

INLINE uint64_t select_bits(uint64_t pick, uint64_t one, uint64_t zero)
{
    return zero ^ (pick & (one ^ zero));
}

INLINE uint64_t two_input_word(unsigned table, uint64_t b, uint64_t c)
{
    return select_bits(b, select_bits(c, -(uint64_t)(table >> 3 & 1), -(uint64_t)(table >> 2 & 1)),
                       select_bits(c, -(uint64_t)(table >> 1 & 1), -(uint64_t)(table & 1)));
}

// With the flipped values of the signals in `of`'s cone, if there is one.
INLINE void evaluate(const annealer *an, const influence *of, const logic_gate *gate,
                     uint64_t *restrict out, int words)
{
    const uint64_t *in[3];
    for (int k = 0; k < 3; k++)
        in[k] =
            (of && of->cone >> gate->input[k] & 1 ? of->flipped : an->value)[gate->input[k]].word;
    for (int w = 0; w < words; w++)
        out[w] = select_bits(in[0][w], two_input_word(gate->table >> 4, in[1][w], in[2][w]),
                             two_input_word(gate->table, in[1][w], in[2][w]));
}

// Also moves the cone to the end of the order, after every signal that the gate may come to read.
INLINE void trace_cone(annealer *an, influence *of, int words)
{
    netlist *net = an->net;
    int later[NETLIST_MAX_GATES], later_count = 1, earlier_count = 0;
    later[0] = of->signal;
    of->cone = UINT64_C(1) << of->signal;
    for (int w = 0; w < words; w++)
        of->flipped[of->signal].word[w] = ~an->value[of->signal].word[w];
    for (int i = 0; i < net->gate_count; i++) {
        const int signal = net->order[i], *in = net->gates[signal].input;
        if ((of->cone >> in[0] | of->cone >> in[1] | of->cone >> in[2]) & 1) {
            evaluate(an, of, &net->gates[signal], of->flipped[signal].word, words);
            of->cone |= UINT64_C(1) << signal;
            later[later_count++] = signal;
        } else if (signal != of->signal) {
            net->order[earlier_count++] = signal;
        }
    }
    memcpy(net->order + earlier_count, later, later_count * sizeof *later);
}

INLINE void sort_cases(const annealer *an, influence *of, int words, int outputs)
{
    const netlist *net = an->net;
    const int *in = net->gates[of->signal].input;
    for (int i = 0; i < outputs; i++) {
        const int output = netlist_output(net, i);
        const truth_table *flipped = (of->cone >> output & 1 ? of->flipped : an->value) + output;
        for (int w = 0; w < words; w++) {
            const uint64_t now = an->value[output].word[w], matters = now ^ flipped->word[w];
            const uint64_t wanted =
                an->value[of->signal].word[w] ^ now ^ net->problem->outputs[i].word[w];
            const uint64_t a = an->value[in[0]].word[w], b = an->value[in[1]].word[w];
            for (uint64_t k = 0; k < 8; k++)
                of->wants[w][UINT64_C(8) * i + k] = matters & (wanted ^ ((k >> 2) - 1)) &
                                                    (a ^ ((k >> 1 & 1) - 1)) & (b ^ ((k & 1) - 1));
        }
    }
}

// Among `cases`, how many more output bits are right if the gate is 1 than if it is 0.
INLINE void weigh(const influence *of, const truth_table *cases, int64_t gains[4], int words,
                  int outputs)
{
    int64_t counts[8] = {0};
    for (int w = 0; w < words; w++)
        for (int i = 0; i < outputs; i++)
#pragma GCC unroll 1
            for (int k = 0; k < 8; k++)
                counts[k] += __builtin_popcountll(of->wants[w][8 * i + k] &
                                                  (cases ? cases->word[w] : UINT64_MAX));
    for (int kept = 0; kept < 4; kept++) gains[kept] = (counts[4 + kept] - counts[kept]) * UNIT;
}

// Gives a two-input gate its table, and returns the gain with noise.
INLINE int64_t choose_two_input(annealer *an, logic_gate *gate, const int64_t gains[8])
{
    static const unsigned tables[] = {TABLE_AND, TABLE_OR, TABLE_XOR, TABLE_ONLY_B, TABLE_ONLY_C};
    int64_t best = INT64_MIN;
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++) {
        int64_t gain = noise(an);
        for (int entry = 0; entry < 8; entry++) gain += (tables[i] >> entry & 1) * gains[entry];
        if (gain > best) best = gain, gate->table = tables[i];
    }
    return best;
}

static bool may_read(const netlist *net, int signal, int source)
{
    const int first = net->problem->input_count, own = first + net->shared;
    return signal >= own || source < PROBLEM_COMMON_INPUTS || (source >= first && source < own);
}

// Chooses the gate's last input and its table anew.
INLINE void rewire(annealer *an, const influence *of, int words, int outputs)
{
    logic_gate *gate = &an->net->gates[of->signal], trial = *gate;
    int64_t best = INT64_MIN, best_gains[8] = {0}, all[4];
    weigh(of, NULL, all, words, outputs);
    for (int source = 0; source < netlist_signals(an->net); source++) {
        if (of->cone >> source & 1 || !may_read(an->net, of->signal, source)) continue;
        int64_t set[4], gains[8], gain; // the gains by entry of the table
        weigh(of, &an->value[source], set, words, outputs);
        for (int entry = 0; entry < 8; entry++)
            gains[entry] = entry & 1 ? set[entry / 2] : all[entry / 2] - set[entry / 2];
        trial.input[2] = source;
        if (gate->arity == 2) {
            gain = choose_two_input(an, &trial, gains);
        } else {
            gain = noise(an);
            for (int entry = 0; entry < 8; entry++) gain += gains[entry] > 0 ? gains[entry] : 0;
        }
        if (gain > best) best = gain, *gate = trial, memcpy(best_gains, gains, sizeof gains);
    }
    if (gate->arity == 2) return;
    gate->table = 0;
    for (int entry = 0; entry < 8; entry++) {
        const int64_t for_one = noise(an), for_zero = noise(an);
        gate->table |= (unsigned)(best_gains[entry] + for_one > for_zero) << entry;
    }
}

// Returns the wrong bits after it. With constant sizes, the compiler unrolls the loops.
INLINE int step(annealer *an, int words, int outputs)
{
    netlist *net = an->net;
    influence of;
    of.signal = net->problem->input_count + draw_below(an, net->gate_count);
    trace_cone(an, &of, words);
    logic_gate *gate = &net->gates[of.signal];
    const int dropped = 2 - draw_below(an, gate->arity);
    gate->input[dropped] = gate->input[2];
    sort_cases(an, &of, words, outputs);
    rewire(an, &of, words, outputs);

    uint64_t changed[PROBLEM_MAX_WORDS];
    evaluate(an, NULL, gate, changed, words);
    for (int w = 0; w < words; w++) changed[w] ^= an->value[of.signal].word[w];
    for (uint64_t rest = of.cone; rest; rest &= rest - 1) {
        const int signal = __builtin_ctzll(rest);
        uint64_t *value = an->value[signal].word;
        for (int w = 0; w < words; w++)
            value[w] = select_bits(changed[w], of.flipped[signal].word[w], value[w]);
    }

    int wrong = 0;
    for (int i = 0; i < outputs; i++)
        for (int w = 0; w < words; w++)
            wrong += __builtin_popcountll(an->value[netlist_output(net, i)].word[w] ^
                                          net->problem->outputs[i].word[w]);
    return wrong;
}

static void add_random_gates(annealer *an, gate_budget left)
{
    netlist *net = an->net;
    while (left.three + left.two > 0) {
        const bool three = draw_below(an, left.three + left.two) < left.three;
        const int signal = netlist_signals(net);
        logic_gate *gate = &net->gates[signal];
        *gate = (logic_gate){three ? 3 : 2, .table = three ? draw_below(an, 256) : TABLE_XOR};
        for (int k = 3 - gate->arity; k < 3; k++)
            gate->input[k] = draw_below(an, PROBLEM_COMMON_INPUTS);
        evaluate(an, NULL, gate, an->value[signal].word, net->problem->words);
        net->order[net->gate_count++] = signal;
        left.three -= three, left.two -= !three;
    }
}

int anneal(netlist *net, const circuit_problem *problem, anneal_plan plan)
{
    *net = (netlist){problem, .shared = plan.shared.three + plan.shared.two};
    annealer an = {net, plan.seed * UINT64_C(0x9e3779b97f4a7c15)};
    memcpy(an.value, problem->inputs, sizeof problem->inputs);
    add_random_gates(&an, plan.shared);
    add_random_gates(&an, plan.own);
    const int64_t hot = (int64_t)plan.heat * UNIT / 100;
    int fewest = INT_MAX;
    for (int64_t i = 0; i < plan.steps && fewest > 0; i++) {
        // Down to half. Any colder, and a circuit only sits in the minimum that it has reached.
        an.temperature = hot - hot / 2 * i / plan.steps;
        const int wrong = problem->output_count == 1 ? step(&an, PROBLEM_CELL_WORDS, 1)
                                                     : step(&an, PROBLEM_MAX_WORDS, 2);
        if (wrong < fewest) fewest = wrong;
    }
    return fewest;
}
