// Template: a circuit of two-input gates in C, for where there is no machine code. The including
// file defines vec, a vector of 64-bit lanes with C's bit operators, and LANES.
#pragma once

#include "kernels/circuit/conway.h"
#include "kernels/kernel.h"
#include "kernels/template.h"

// The columns of a row or of a window, along which a circuit runs.
typedef struct {
    vec before[COLUMN_CELLS], beyond[COLUMN_CELLS]; // the columns at -1 and at `count`
    const vec *cells[COLUMN_CELLS];
    vec *next; // which may be one of `cells`
    int count;
} column_line;

INLINE vec gate_value(unsigned table, vec a, vec b)
{
    switch (table) {
    case GATE_AND: return a & b;
    case GATE_OR: return a | b;
    case GATE_XOR: return a ^ b;
    default: return a & ~b;
    }
}

// A gate takes so many pairs at once, which repays looking at it. Their vectors are two apart.
enum { BATCH = 32 / LANES, BATCH_COLUMNS = 2 * BATCH };

INLINE void fill(vec *to, unsigned table, const vec *a, const vec *b, int end, int stride)
{
#pragma GCC unroll 16
    for (int j = 0; j < end; j += stride) to[j] = gate_value(table, a[j], b[j]);
}

INLINE void run_gate(vec *to, unsigned table, const vec *a, const vec *b, int end, int stride)
{
    switch (table) {
    case GATE_AND: fill(to, GATE_AND, a, b, end, stride); break;
    case GATE_OR: fill(to, GATE_OR, a, b, end, stride); break;
    case GATE_XOR: fill(to, GATE_XOR, a, b, end, stride); break;
    default: fill(to, GATE_AND_NOT, a, b, end, stride);
    }
}

static void interpret(const life_circuit *circuit, const column_line *line)
{
    const int count = line->count;
    const int padded = (count + BATCH_COLUMNS - 1) / BATCH_COLUMNS * BATCH_COLUMNS + 2;
    vec columns[COLUMN_SIGNALS][KERNEL_MAX_VECTORS + 2]; // from column -1 on
    for (int s = 0; s < COLUMN_CELLS; s++) {
        columns[s][0] = line->before[s];
        memcpy(&columns[s][1], line->cells[s], count * sizeof(vec));
        for (int x = count + 1; x < padded; x++) columns[s][x] = line->beyond[s];
    }
    for (int i = 0; i < circuit->column_gates; i++) {
        const logic_gate gate = circuit->column[i];
        run_gate(columns[COLUMN_CELLS + i], gate.table, columns[gate.in[0]], columns[gate.in[1]],
                 padded, 1);
    }

    // Two gates take turns in each. A thread's stack may be small, and so are most circuits.
    vec(*gates)[BATCH_COLUMNS] =
        __builtin_alloca_with_align((circuit->pair_gates / 2 + 1) * sizeof *gates, 8 * sizeof(vec));
    const vec *signals[PAIR_INPUTS + PAIR_MAX_GATES];
    for (int first = 0; first < count; first += BATCH_COLUMNS) {
        for (int s = 0; s < COLUMN_CELLS + circuit->column_gates; s++)
            for (int k = 0; k < 4; k++) signals[k * COLUMN_SIGNALS + s] = &columns[s][first + k];
        for (size_t i = 0; i < (size_t)circuit->pair_gates; i++) {
            const logic_gate gate = circuit->pair[i];
            vec *to = &gates[i / 2][i % 2];
            run_gate(to, gate.table, signals[gate.in[0]], signals[gate.in[1]], BATCH_COLUMNS, 2);
            signals[PAIR_INPUTS + i] = to;
        }
        const vec *const next[] = {signals[circuit->next[0]], signals[circuit->next[1]]};
        UNROLLED
        for (int x = 0; x < BATCH_COLUMNS; x++)
            if (first + x < count) line->next[first + x] = next[x % 2][x - x % 2];
    }
}

// The rest is for Conway's circuit, which the compiler knows. It keeps the signals in registers,
// and that is several times as fast.
INLINE void run_known_gates(vec *signals, int first, const logic_gate *gates, int count)
{
    UNROLLED
    for (int i = 0; i < count; i++)
        signals[first + i] =
            gate_value(gates[i].table, signals[gates[i].in[0]], signals[gates[i].in[1]]);
}

INLINE void read_column(vec signals[COLUMN_SIGNALS], const column_line *line, int x)
{
    UNROLLED
    for (int s = 0; s < COLUMN_CELLS; s++)
        signals[s] = x < 0             ? line->before[s]
                     : x < line->count ? line->cells[s][x]
                                       : line->beyond[s];
    run_known_gates(signals, COLUMN_CELLS, conway_two_inputs.column,
                    conway_two_inputs.column_gates);
}

INLINE void run_conway_pair(vec *signals, const column_line *line, int x)
{
    const life_circuit *circuit = &conway_two_inputs;
    read_column(&signals[(ptrdiff_t)2 * COLUMN_SIGNALS], line, x + 1);
    read_column(&signals[(ptrdiff_t)3 * COLUMN_SIGNALS], line, x + 2);
    run_known_gates(signals, PAIR_INPUTS, circuit->pair, circuit->pair_gates);
    line->next[x] = signals[circuit->next[0]];
    if (x + 1 < line->count) line->next[x + 1] = signals[circuit->next[1]];
    UNROLLED
    for (int s = 0; s < COLUMN_CELLS + circuit->column_gates; s++) {
        signals[s] = signals[2 * COLUMN_SIGNALS + s];
        signals[COLUMN_SIGNALS + s] = signals[3 * COLUMN_SIGNALS + s];
    }
}

INLINE void run_line(const kernel_phase *phase, const column_line *line)
{
    if (!phase->is_conway) {
        const column_line copy = *line; // so that the line itself can stay in registers
        interpret(phase->circuit, &copy);
        return;
    }
    vec signals[PAIR_INPUTS + 32];
    read_column(signals, line, -1);
    read_column(signals + COLUMN_SIGNALS, line, 0);
    int x = 0;
    for (; x + 2 < line->count; x += 2) run_conway_pair(signals, line, x);
    run_conway_pair(signals, line, x);
}

// Each lane gets the one before it, or the one after it. The lane at the end gets `entering`.
INLINE vec from_lane_before(vec v, uint64_t entering)
{
    vec moved = {entering};
    for (int lane = 1; lane < LANES; lane++) moved[lane] = v[lane - 1];
    return moved;
}

INLINE vec from_lane_after(vec v, uint64_t entering)
{
    vec moved = v;
    for (int lane = 0; lane < LANES; lane++)
        moved[lane] = lane + 1 < LANES ? v[lane + 1] : entering;
    return moved;
}
