// A rule as logic gates, each of which is one instruction on a whole vector.
//
// A circuit has two parts. The first takes a column of three cells, and runs once for each column.
// The second takes the signals of four adjacent columns, and gives the next states of the inner two
// cells. Gates on the inner two columns can thus serve both.
//
// Every gate gives 0 if all its inputs are 0. So the signals of a dead column are 0, and any rule
// without B0 needs no inverter.
#pragma once

#include "kernels/rule/rule.h"

typedef enum {
    GATES_TWO_INPUTS, // and, or, exclusive or, and-not: AVX2 and C
    GATES_SELECT,     // those and a bit select: NEON, and AMD's GPUs
    GATES_SHA3,       // those, and NEON's EOR3 and BCAX
    GATES_ANY_THREE,  // any function of three inputs: AVX-512, and NVIDIA's GPUs
    GATES_DEAR_THREE, // the same, where those of two inputs are faster: AVX-512 on AMD's Zen 5
} gate_set;

// A gate gives bit 4a + 2b + c of its table. These are the tables of the inputs themselves.
enum { GATE_A = 0xf0, GATE_B = 0xcc, GATE_C = 0xaa };

// Only the last two sets have other tables than these. The first four ignore c, which repeats b.
enum {
    GATE_AND = GATE_A & GATE_B,
    GATE_OR = GATE_A | GATE_B,
    GATE_XOR = GATE_A ^ GATE_B,
    GATE_AND_NOT = GATE_A & ~GATE_B,
    GATE_SELECT = (GATE_A & GATE_B) | (~GATE_A & GATE_C),
    GATE_XOR3 = GATE_A ^ GATE_B ^ GATE_C,
    GATE_XOR_AND_NOT = GATE_A ^ (GATE_B & ~GATE_C),
};

// A gate on all bits of integers or of vectors, by its table in algebraic normal form.
static inline unsigned gate_terms(unsigned table)
{
    table ^= table << 1 & GATE_C;
    table ^= table << 2 & GATE_B;
    return table ^ (table << 4 & GATE_A);
}

#define GATE_TERM(table, n) (-(uint64_t)(gate_terms(table) >> (n)&1))
#define GATE_VALUE(table, a, b, c)                                                                 \
    (((c)&GATE_TERM(table, 1)) ^ ((b) & (GATE_TERM(table, 2) ^ ((c)&GATE_TERM(table, 3)))) ^       \
     ((a) & (GATE_TERM(table, 4) ^ ((c)&GATE_TERM(table, 5)) ^                                     \
             ((b) & (GATE_TERM(table, 6) ^ ((c)&GATE_TERM(table, 7)))))))

typedef struct {
    uint8_t table;
    uint16_t in[3]; // signals that come before it
} logic_gate;

static inline logic_gate gate_of_two(int table, int a, int b)
{
    return (logic_gate){table, {a, b, b}};
}

static inline bool gate_has_two_inputs(unsigned table)
{
    return !(gate_terms(table) & GATE_C);
}

static inline bool gate_commutes(unsigned table)
{
    return table == GATE_AND || table == GATE_OR || table == GATE_XOR;
}

static inline bool gate_reads_all(unsigned table)
{
    const unsigned terms = gate_terms(table);
    return terms & GATE_A && terms & GATE_B && terms & GATE_C;
}

bool gate_is_among(unsigned table, gate_set gates);

// A column's signals are its cells from the top, and then its gates. In the second part, signal s
// of column k is COLUMN_SIGNALS * k + s, and the gates follow from PAIR_INPUTS on.
enum {
    COLUMN_CELLS = 3,
    COLUMN_SIGNALS = 16,
    PAIR_INPUTS = 4 * COLUMN_SIGNALS,
    PAIR_MAX_GATES = 640,
};

typedef struct {
    int column_gates, pair_gates;
    logic_gate column[COLUMN_SIGNALS - COLUMN_CELLS], pair[PAIR_MAX_GATES];
    uint16_t next[2]; // the signals that are the next states in columns 1 and 2
} life_circuit;

// Of one vector, on average.
static inline double circuit_operations(const life_circuit *circuit)
{
    return circuit->column_gates + circuit->pair_gates / 2.0;
}

// Whether it has only gates of the set, and follows the table on all 4,096 states of its 12 cells.
bool circuit_check(const life_circuit *circuit, const rule_table *table, gate_set gates);

// What advances a board under one rule, from even generations and from odd ones.
typedef struct {
    life_circuit along_rows[2];
    life_circuit down_columns[2]; // with rows and columns exchanged, for tiles
} rule_circuits;

// Finds small circuits for the rule, and checks them. They are the same on every machine. NULL if
// it fails, or else for free().
rule_circuits *circuits_find(life_rule rule, gate_set gates, halolife_error *error);
