// What the search may use for a rule, and what it must compute.
#include "kernels/circuit/netlist.h"

// The signals that a column offers. A circuit pays only for those that it needs. The last three are
// the two bits of the column's count, and whether that is 1 or 2, in some order. Any two of them
// tell the count. They start from LOWER_DIFFER, which two rows can share.
enum {
    TOP,
    MIDDLE,
    BOTTOM,
    LOWER_DIFFER,
    UPPER_DIFFER,
    ENDS_DIFFER,
    COUNT0,
    COUNT1,
    COUNT2,
    OFFERED
};

enum { ODD = GATE_XOR3, TWO_OR_THREE = 0xe8, ONE_OR_TWO = ODD ^ TWO_OR_THREE };

#define XOR(a, b)                                                                                  \
    {                                                                                              \
        GATE_XOR,                                                                                  \
        {                                                                                          \
            a, b, b                                                                                \
        }                                                                                          \
    }
#define DIFFERENCES XOR(MIDDLE, BOTTOM), XOR(TOP, MIDDLE), XOR(TOP, BOTTOM)
#define CELLS(table)                                                                               \
    {                                                                                              \
        table,                                                                                     \
        {                                                                                          \
            TOP, MIDDLE, BOTTOM                                                                    \
        }                                                                                          \
    }
#define MAJORITY                                                                                   \
    {                                                                                              \
        GATE_SELECT,                                                                               \
        {                                                                                          \
            LOWER_DIFFER, TOP, MIDDLE                                                              \
        }                                                                                          \
    }

static const logic_gate offered_gates[][OFFERED - COLUMN_CELLS] = {
    [GATES_TWO_INPUTS] = {DIFFERENCES,
                          XOR(LOWER_DIFFER, TOP),
                          {GATE_OR, {LOWER_DIFFER, UPPER_DIFFER, UPPER_DIFFER}},
                          XOR(COUNT0, COUNT1)},
    [GATES_SELECT] = {DIFFERENCES, XOR(LOWER_DIFFER, TOP), MAJORITY, XOR(COUNT0, COUNT1)},
    [GATES_SHA3] = {DIFFERENCES, XOR(LOWER_DIFFER, TOP), MAJORITY, XOR(COUNT0, COUNT1)},
    // The majority reads the parity in place of a cell, so that both can overwrite an input.
    [GATES_ANY_THREE] = {DIFFERENCES,
                         CELLS(ODD),
                         {0x8e, {COUNT0, MIDDLE, BOTTOM}},
                         CELLS(ONE_OR_TWO)},
    [GATES_DEAR_THREE] = {DIFFERENCES, XOR(LOWER_DIFFER, TOP), MAJORITY, XOR(COUNT0, COUNT1)},
};

typedef struct {
    unsigned table; // as a gate on the column's cells
    uint16_t needs;
} column_signal;

static void describe_column(column_signal signals[OFFERED], const logic_gate *gates)
{
    signals[TOP].table = GATE_A, signals[MIDDLE].table = GATE_B, signals[BOTTOM].table = GATE_C;
    for (int s = COLUMN_CELLS; s < OFFERED; s++) {
        const logic_gate gate = gates[s - COLUMN_CELLS];
        const column_signal a = signals[gate.in[0]], b = signals[gate.in[1]],
                            c = signals[gate.in[2]];
        signals[s].table = GATE_VALUE(gate.table, a.table, b.table, c.table);
        signals[s].needs = 1 << s | a.needs | b.needs | c.needs;
    }
}

// A case as the search sees it.
typedef struct {
    unsigned columns[3]; // each with its top cell in bit 2
    bool centre, next;
} cell_case;

static cell_case any_case(const rule_table *table, int cells)
{
    cell_case c = {.centre = cells & TABLE_CENTRE, .next = table_get(table, cells)};
    for (int x = 0; x < 3; x++)
        for (int y = 0; y < 3; y++)
            if (cells & table_cell(y, x)) c.columns[x] |= 4 >> y;
    return c;
}

// A Life-like rule has one case for each three counts and centre. The centre may lie in column 1 or
// in column 2, so that both cells of a pair see those two columns in the same order.
static cell_case counted_case(const rule_table *table, int index)
{
    const int centre = index >> 6, inner = (index >> 2 & 3) + (index >> 4 & 3);
    if (inner == (centre ? 0 : 6)) return (cell_case){0}; // this can't occur
    cell_case c = {.centre = centre};
    for (int x = 0; x < 3; x++) c.columns[x] = (1 << (index >> 2 * x & 3)) - 1;
    const int some = (1 << ((index & 3) + inner - centre)) - 1; // so many neighbours
    c.next = table_get(table, some >> 4 << 5 | centre * TABLE_CENTRE | (some & 15));
    return c;
}

static void set_case(case_set *set, int index, bool value)
{
    set->block[index / BLOCK_CASES][index / 64 % 2] |= (uint64_t)value << index % 64;
}

// The second cell of a pair takes the mirror image of the first's circuit if the rule allows it,
// and otherwise the same circuit a column further on.
static void add_inputs(cell_problem *problem, const column_signal *signals, bool counted,
                       bool symmetric)
{
    for (int x = 0; x < 3; x++)
        for (int s = 0; s < OFFERED; s++) {
            const bool centre = x == 1 && s == MIDDLE, stays = counted && x > 0 && !centre;
            if (counted && s < COUNT0 && !centre) continue;
            const int second = !symmetric ? x + 1 : stays ? x : 3 - x;
            if (signals[s].table == ODD) problem->lo[x] = problem->input_count;
            if (signals[s].table == TWO_OR_THREE) problem->hi[x] = problem->input_count;
            problem->inputs[problem->input_count++] = (cell_input){
                {x * COLUMN_SIGNALS + s, second * COLUMN_SIGNALS + s}, signals[s].needs, NO_SIGNAL};
        }
}

static void find_twins(cell_problem *problem)
{
    for (int i = 0; i < problem->input_count; i++)
        for (int twin = 0; twin < problem->input_count; twin++)
            if (problem->inputs[twin].in_pair[0] == problem->inputs[i].in_pair[1])
                problem->inputs[i].twin = twin;
}

static void add_case(cell_problem *problem, const column_signal *signals, int index, cell_case c)
{
    set_case(c.next ? &problem->wanted.on : &problem->wanted.off, index, true);
    for (int i = 0; i < problem->input_count; i++) {
        const int x = problem->inputs[i].in_pair[0] / COLUMN_SIGNALS,
                  s = problem->inputs[i].in_pair[0] % COLUMN_SIGNALS;
        set_case(&problem->values[i], index,
                 x == 1 && s == MIDDLE ? c.centre : signals[s].table >> c.columns[x] & 1);
    }
}

void problem_init(cell_problem *problem, const rule_table *table, gate_set gates)
{
    const bool counted = table_is_life_like(table);
    const rule_table mirrored = table_mirrored(table);
    const bool symmetric = table_equal(table, &mirrored);
    *problem = (cell_problem){gates, offered_gates[gates], counted ? 1 : MAX_BLOCKS};
    column_signal signals[OFFERED] = {0};
    describe_column(signals, problem->column);
    add_inputs(problem, signals, counted, symmetric);
    if (symmetric) find_twins(problem);
    for (int index = 0; index < problem->blocks * BLOCK_CASES; index++) {
        // The cases are shuffled, so that the first few are a fair sample.
        const int mixed = index * 181 % TABLE_CASES;
        add_case(problem, signals, index,
                 counted ? counted_case(table, index) : any_case(table, mixed ^ mixed >> 5));
    }
}
