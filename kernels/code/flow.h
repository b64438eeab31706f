// The body of a routine's loop, as operations on vectors that have no registers yet.
#pragma once

#include "kernels/circuit/circuit.h"
#include "kernels/kernel.h"

typedef enum {
    OP_LOAD,
    OP_STORE,
    OP_GATE,
    OP_COPY,
    OP_LANES_UP, // each lane gets the one before it, and the first gets the last
    OP_LANES_DOWN,
    OP_LEFT_ONE, // these shift or rotate each lane
    OP_RIGHT_ONE,
    OP_SHIFT_LEFT, // by that lane of the second input, where 64 gives 0
    OP_SHIFT_RIGHT,
    OP_ROTATE_LEFT,
} flow_op;

typedef enum { BASE_NONE, BASE_ROWS, BASE_CONSTANTS, BASE_STACK } memory_base;

typedef struct {
    memory_base base;
    int offset; // in bytes
} memory_place;

typedef struct {
    flow_op op;
    int table;          // of a gate
    int inputs, in[3];  // earlier nodes
    memory_place place; // of a load or a store. A load gives what was there before any store.
} flow_node;

enum { FLOW_MAX_CONSTANTS = 8 };

// What differs between instruction sets, as far as a flow knows.
typedef struct {
    int lanes, registers;
    bool rotates;       // there is OP_ROTATE_LEFT
    bool any_gates;     // OP_GATE takes any function of three inputs
    bool signed_shifts; // there is no OP_SHIFT_RIGHT, but OP_SHIFT_LEFT takes negative counts
} flow_features;

typedef struct {
    flow_node *nodes; // for free(); NULL if memory ran out
    int count;
    int stride; // bytes by which the rows move on after each round
    int constant_count;
    uint64_t constants[FLOW_MAX_CONSTANTS * KERNEL_MAX_LANES];
} code_flow;

// One or two lines of kernel_step, for a pitch that is positive or else negative. Two share loads
// and a gate, but need a rule that is the same upside down.
code_flow flow_of_rows(const life_circuit *circuit, flow_features features, kernel_shape shape,
                       bool down, int lines);

// One or two lines of a batch's panel, from that plane to the other.
code_flow flow_of_panel(const life_circuit *circuit, flow_features features, kernel_shape shape,
                        int plane, int lines);

// One or two generations of so many vectors of a window, as tile_step.h has them in a pass. Each
// generation has its circuit.
code_flow flow_of_window(const life_circuit *const circuits[], flow_features features, int vectors,
                         int generations);
