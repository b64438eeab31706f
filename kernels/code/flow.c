// A row, a window and a panel are each a line of columns, along which a circuit runs pair by pair.
// A node is made when it is first needed, which leaves out what the ends of the line don't need.
#include "kernels/code/flow.h"

#include "kernels/batch_kernel.h"

#include <stdlib.h>

enum { UNMADE = -1, MOST_COLUMNS = KERNEL_MAX_VECTORS + 3, MOST_LINES = 2 };

_Static_assert(TILE_WINDOW / 2 <= KERNEL_MAX_VECTORS, "a window is no longer than a row");

typedef struct {
    code_flow flow;
    const life_circuit *circuit;
    flow_features features;
    int vectors;
    enum { ENDS_DEAD, ENDS_JOINED, ENDS_OF_WINDOW, ENDS_IN_MEMORY } ends;
    int pitch;       // in bytes; 0 in a window
    int lines, line; // rows or generations that a round computes, and the one at hand
    // In a panel: how many vectors further on the other plane is, and whether new cells are
    // inverted.
    int other_plane;
    bool inverts;
    // The rest hold nodes. Columns are from -1 on.
    int loads[MOST_LINES + 2][MOST_COLUMNS];
    int columns[MOST_LINES][MOST_COLUMNS][COLUMN_SIGNALS];
    int pair[PAIR_MAX_GATES];
    int changes; // in a panel so far
} flow_builder;

static int add(flow_builder *b, flow_node node)
{
    b->flow.nodes[b->flow.count] = node;
    return b->flow.count++;
}

static int add_unary(flow_builder *b, flow_op op, int in)
{
    return add(b, (flow_node){op, .inputs = 1, .in = {in}});
}

static int add_binary(flow_builder *b, flow_op op, int table, int first, int second)
{
    return add(b, (flow_node){op, table, 2, {first, second}});
}

static int vector_bytes(const flow_builder *b)
{
    return 8 * b->features.lanes;
}

// A constant with `value` in one lane, and `others` in the rest.
static int constant(flow_builder *b, int lane, uint64_t value, uint64_t others)
{
    const int lanes = b->features.lanes;
    uint64_t words[KERNEL_MAX_LANES];
    for (int i = 0; i < lanes; i++) words[i] = i == lane ? value : others;
    for (int i = 0; i < b->flow.count; i++) {
        const memory_place place = b->flow.nodes[i].place;
        if (place.base == BASE_CONSTANTS &&
            memcmp(&b->flow.constants[place.offset / 8], words, vector_bytes(b)) == 0)
            return i;
    }
    const int offset = b->flow.constant_count++ * vector_bytes(b);
    memcpy(&b->flow.constants[offset / 8], words, vector_bytes(b));
    return add(b, (flow_node){OP_LOAD, .place = {BASE_CONSTANTS, offset}});
}

// Shifts one lane by `count`, and the rest by `others`.
static int shift(flow_builder *b, int value, bool left, int lane, int count, int others)
{
    const int sign = left || !b->features.signed_shifts ? 1 : -1;
    const flow_op op = left || b->features.signed_shifts ? OP_SHIFT_LEFT : OP_SHIFT_RIGHT;
    return add_binary(b, op, 0, value,
                      constant(b, lane, (int64_t)sign * count, (int64_t)sign * others));
}

// A signal of the column before the first, from that of the last; or likewise of the one beyond.
// Each lane's bits come from the lane beside it, and those that come round move on by one bit.
static int across_end(flow_builder *b, int value, bool before)
{
    const int moved = add_unary(b, before ? OP_LANES_UP : OP_LANES_DOWN, value);
    const int lane = before ? 0 : b->features.lanes - 1;
    if (b->ends == ENDS_OF_WINDOW) {
        const bool whole =
            b->vectors * b->features.lanes == TILE_WINDOW; // its ends go stale anyway
        return whole ? moved
                     : add_binary(b, OP_GATE, GATE_AND, moved, constant(b, lane, 0, UINT64_MAX));
    }
    if (b->ends == ENDS_JOINED && b->features.rotates)
        return add_binary(b, OP_ROTATE_LEFT, 0, moved, constant(b, lane, before ? 1 : 63, 0));
    const int shifted = shift(b, moved, before, lane, 1, 0);
    if (b->ends == ENDS_DEAD) return shifted;
    return add_binary(b, OP_GATE, GATE_OR, shifted, shift(b, moved, !before, lane, 63, 64));
}

static int column_signal(flow_builder *b, int x, int signal);

static memory_place place_of(const flow_builder *b, int row, int x)
{
    return (memory_place){BASE_ROWS, row * b->pitch + x * vector_bytes(b)};
}

static int load(flow_builder *b, int row, int x)
{
    int *node = &b->loads[row][x + 1];
    return *node != UNMADE ? *node
                           : (*node = add(b, (flow_node){OP_LOAD, .place = place_of(b, row, x)}));
}

// A window's column is a row of the board, and its top cell the left one. Of two lines, the second
// is turned over, so that both have the same two rows as their lower cells.
static int make_cell(flow_builder *b, int x, int cell)
{
    if (b->ends == ENDS_OF_WINDOW)
        return cell == 1
                   ? load(b, b->line, x)
                   : add_unary(b, cell == 0 ? OP_RIGHT_ONE : OP_LEFT_ONE, load(b, b->line, x));
    const bool turned = b->lines == 1 ? b->pitch < 0 : b->line == 1;
    return load(b, b->line + (turned ? 2 - cell : cell), x);
}

typedef int signal_maker(flow_builder *b, int x, int signal);

// `twin` is UNMADE, or a node that may be the same gate with its inputs exchanged.
static int make_gate(flow_builder *b, int x, logic_gate gate, signal_maker *input, int twin)
{
    flow_node node = {OP_GATE, gate.table, gate_has_two_inputs(gate.table) ? 2 : 3};
    for (int k = 0; k < node.inputs; k++) node.in[k] = input(b, x, gate.in[k]);
    const bool known =
        twin != UNMADE && gate_commutes(gate.table) && b->flow.nodes[twin].table == gate.table &&
        b->flow.nodes[twin].in[0] == node.in[1] && b->flow.nodes[twin].in[1] == node.in[0];
    return known ? twin : add(b, node);
}

// The signal that tells whether those two cells of a column differ, or UNMADE.
static int find_difference(const life_circuit *circuit, int upper, int lower)
{
    for (int i = 0; i < circuit->column_gates; i++) {
        const logic_gate gate = circuit->column[i];
        if (gate.table == GATE_XOR && gate.in[0] == upper && gate.in[1] == lower)
            return COLUMN_CELLS + i;
    }
    return UNMADE;
}

static int column_signal(flow_builder *b, int x, int signal)
{
    int *node = &b->columns[b->line][x + 1][signal];
    if (*node != UNMADE) return *node;
    if (b->ends != ENDS_IN_MEMORY && (x < 0 || x >= b->vectors))
        return *node = across_end(b, column_signal(b, x < 0 ? b->vectors - 1 : 0, signal), x < 0);
    if (signal < COLUMN_CELLS) return *node = make_cell(b, x, signal);
    // In a window, one difference is the other shifted, which saves shifting a cell.
    const int upper = find_difference(b->circuit, 0, 1);
    if (b->ends == ENDS_OF_WINDOW && upper != UNMADE && signal == find_difference(b->circuit, 1, 2))
        return *node = add_unary(b, OP_LEFT_ONE, column_signal(b, x, upper));
    return *node = make_gate(b, x, b->circuit->column[signal - COLUMN_CELLS], column_signal,
                             b->columns[!b->line][x + 1][signal]);
}

// Of the pair whose first cell is in column x.
static int pair_signal(flow_builder *b, int x, int signal)
{
    if (signal < PAIR_INPUTS)
        return column_signal(b, x - 1 + signal / COLUMN_SIGNALS, signal % COLUMN_SIGNALS);
    int *node = &b->pair[signal - PAIR_INPUTS];
    if (*node == UNMADE)
        *node = make_gate(b, x, b->circuit->pair[signal - PAIR_INPUTS], pair_signal, UNMADE);
    return *node;
}

// A panel's new cell replaces that of two generations before, with which it is compared.
static void replace_cell(flow_builder *b, int x, int next)
{
    const memory_place place = place_of(b, b->line + 1, b->other_plane + x);
    if (b->inverts) next = add_binary(b, OP_GATE, GATE_XOR, next, constant(b, -1, 0, UINT64_MAX));
    const int old = add(b, (flow_node){OP_LOAD, .place = place});
    if (b->changes != UNMADE && b->features.any_gates) {
        b->changes =
            add(b, (flow_node){OP_GATE, GATE_A | (GATE_B ^ GATE_C), 3, {b->changes, next, old}});
    } else {
        const int change = add_binary(b, OP_GATE, GATE_XOR, next, old);
        b->changes =
            b->changes == UNMADE ? change : add_binary(b, OP_GATE, GATE_OR, b->changes, change);
    }
    add(b, (flow_node){OP_STORE, 0, 1, {next}, place});
}

static void make_pair(flow_builder *b, int first, kernel_place wall)
{
    const int lanes = b->features.lanes;
    memset(b->pair, UNMADE, sizeof b->pair);
    for (int x = first; x < first + 2 && x < b->vectors; x++) {
        int next = pair_signal(b, first, b->circuit->next[x - first]);
        if (wall.word >= 0 && wall.word / lanes == x) {
            const int open = constant(b, wall.word % lanes, ~(UINT64_C(1) << wall.bit), UINT64_MAX);
            next = add_binary(b, OP_GATE, GATE_AND, next, open);
        }
        if (b->ends == ENDS_IN_MEMORY)
            replace_cell(b, x, next);
        else if (b->ends == ENDS_OF_WINDOW && b->line + 1 < b->lines)
            b->loads[b->line + 1][x + 1] = next;
        else
            add(b, (flow_node){OP_STORE, 0, 1, {next}, place_of(b, b->line, x)});
    }
}

// Where registers abound, the gates on a column come together, in their own order and for all
// lines. Its cells can then be overwritten, and need no copy.
static void make_column(flow_builder *b, int x, int first_line, int end_line)
{
    const int line = b->line;
    for (b->line = first_line; b->line < end_line && x < b->vectors && b->features.registers > 16;
         b->line++)
        for (int i = 0; i < b->circuit->column_gates; i++) column_signal(b, x, COLUMN_CELLS + i);
    b->line = line;
}

// For circuits of up to so many gates in a pair. False if memory runs out.
static bool begin(flow_builder *b, int pair_gates)
{
    enum { NODES_OF_SIGNAL = 5 }; // at most, as at a joined end
    const size_t of_line = (size_t)MOST_COLUMNS * COLUMN_SIGNALS * NODES_OF_SIGNAL +
                           (size_t)(b->vectors + 1) / 2 * pair_gates;
    b->flow.nodes = malloc((FLOW_MAX_CONSTANTS + b->lines * of_line) * sizeof *b->flow.nodes);
    b->flow.stride = b->lines * b->pitch;
    memset(b->loads, UNMADE, sizeof b->loads);
    memset(b->columns, UNMADE, sizeof b->columns);
    return b->flow.nodes;
}

static void make_lines(flow_builder *b, kernel_place wall)
{
    for (int x = 0; x < b->vectors; x += 2) {
        for (int k = 0; k < 3; k++) make_column(b, x + k, 0, b->lines);
        for (b->line = 0; b->line < b->lines; b->line++) make_pair(b, x, wall);
    }
}

code_flow flow_of_rows(const life_circuit *circuit, flow_features features, kernel_shape shape,
                       bool down, int lines)
{
    flow_builder b = {.circuit = circuit,
                      features,
                      shape.vectors,
                      shape.wraps ? ENDS_JOINED : ENDS_DEAD,
                      (down ? 8 : -8) * features.lanes * shape.vectors,
                      lines};
    if (begin(&b, circuit->pair_gates)) make_lines(&b, shape.wall);
    return b.flow;
}

code_flow flow_of_panel(const life_circuit *circuit, flow_features features, kernel_shape shape,
                        int plane, int lines)
{
    const int width = shape.batch_width;
    flow_builder b = {.circuit = circuit,
                      features,
                      shape.vectors,
                      ENDS_IN_MEMORY,
                      8 * features.lanes * BATCH_PLANES * width,
                      lines,
                      .other_plane = plane ? -width : width,
                      shape.inverts,
                      .changes = UNMADE};
    if (!begin(&b, circuit->pair_gates)) return b.flow;
    make_lines(&b, (kernel_place){.word = -1});
    const int notes = (BATCH_CHANGES - plane) * width;
    add(&b, (flow_node){OP_STORE, 0, 1, {b.changes}, place_of(&b, 1, notes)});
    return b.flow;
}

code_flow flow_of_window(const life_circuit *const circuits[], flow_features features, int vectors,
                         int generations)
{
    flow_builder b = {.features = features, vectors, ENDS_OF_WINDOW, .lines = generations};
    if (!begin(&b, PAIR_MAX_GATES)) return b.flow;
    for (b.line = 0; b.line < generations; b.line++) {
        b.circuit = circuits[b.line];
        make_column(&b, vectors - 1, b.line, b.line + 1);
        for (int x = 0; x < vectors; x += 2) {
            for (int k = 0; k < 3; k++) make_column(&b, x + k, b.line, b.line + 1);
            make_pair(&b, x, (kernel_place){.word = -1});
        }
    }
    return b.flow;
}
