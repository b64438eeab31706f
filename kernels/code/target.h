// An instruction set for which halolife writes machine code.
#pragma once

#include "kernels/code/flow.h"

// Bytes beyond its room are counted, and not written.
typedef struct {
    uint8_t *bytes;
    size_t size, room;
} code_buffer;

// Appends the low bytes of a value, the lowest first.
static inline void code_put(code_buffer *code, uint64_t value, int bytes)
{
    for (; bytes > 0; bytes--, value >>= 8, code->size++)
        if (code->size < code->room) code->bytes[code->size] = (uint8_t)value;
}

enum { IN_MEMORY = -1 };

// An operation with its registers. A load has `place` as its one input, and a store as its result.
typedef struct {
    flow_op op;
    int table;
    int to, inputs, in[3]; // one input may be IN_MEMORY, at `place`
    memory_place place;
} instruction;

// A routine is a machine_code function: a loop around a flow.
typedef struct {
    int constants;   // where they are in the buffer
    int stack_bytes; // for spilled vectors
    int bias;        // added to the rows' address, so that no offset is negative
    int stride;
} routine_frame;

struct code_target {
    gate_set gates;
    flow_features features;
    // Whether that input of an operation may be IN_MEMORY.
    bool (*reads_memory)(const flow_node *node, int input);
    // Whether its result must go to the register of an input, which may be any of them.
    bool (*overwrites)(const flow_node *node);
    void (*begin)(code_buffer *code, routine_frame frame);
    void (*emit)(code_buffer *code, instruction it);
    void (*end)(code_buffer *code, routine_frame frame, size_t loop); // jumps back to `loop`
};

// All are built on every machine, so that any can test them.
extern const code_target target_avx2, target_avx512, target_zen5, target_neon, target_neon_sha3;
