// Gives the values their registers, in one pass. When none is free, the value whose next use is
// furthest away goes. A load is made only when its value is needed, and made again after that.
#include "kernels/code/assemble.h"

#include "kernels/code/schedule.h"

#include <assert.h>
#include <limits.h>
#include <stdlib.h>

enum { NONE = -1, NEVER = INT_MAX, MOST_REGISTERS = 32, ALIGNMENT = 64 };
enum { SOON = 20 }; // steps

typedef struct {
    int reg;           // or NONE
    memory_place home; // where memory has it, if anywhere
    int next_use;      // a step of the order, or NEVER
    int later_use[3];  // of each of the node's inputs, after this node
} value_state;

typedef struct {
    const code_flow *flow;
    const code_target *target;
    code_buffer *code;
    routine_frame frame;
    value_state *values;
    int holder[MOST_REGISTERS];    // a node, or NONE
    uint32_t pinned;               // the registers that this step reads
    int *free_offsets, free_count; // on the stack
} assembler;

static void emit(assembler *as, instruction it)
{
    if (it.place.base == BASE_ROWS) it.place.offset -= as->frame.bias;
    as->target->emit(as->code, it);
}

static void hold(assembler *as, int node, int reg)
{
    as->holder[reg] = node;
    as->values[node].reg = reg;
}

static void release(assembler *as, value_state *value)
{
    if (value->reg != NONE) as->holder[value->reg] = NONE;
    value->reg = NONE;
}

static void spill(assembler *as, value_state *value)
{
    if (value->home.base == BASE_NONE) {
        if (as->free_count == 0) {
            as->free_offsets[as->free_count++] = as->frame.stack_bytes;
            as->frame.stack_bytes += 8 * as->target->features.lanes;
        }
        value->home = (memory_place){BASE_STACK, as->free_offsets[--as->free_count]};
        emit(as, (instruction){OP_STORE, .inputs = 1, .in = {value->reg}, value->home});
    }
    release(as, value);
}

static int free_register(assembler *as)
{
    int best = NONE;
    for (int reg = 0; reg < as->target->features.registers; reg++) {
        if (as->pinned >> reg & 1) continue;
        if (as->holder[reg] == NONE) return reg;
        if (best == NONE ||
            as->values[as->holder[reg]].next_use > as->values[as->holder[best]].next_use)
            best = reg;
    }
    assert(best != NONE); // a step pins at most four
    spill(as, &as->values[as->holder[best]]);
    return best;
}

static int copy_to_register(assembler *as, const value_state *value)
{
    const int reg = free_register(as);
    if (value->reg == NONE)
        emit(as, (instruction){OP_LOAD, 0, reg, 1, {IN_MEMORY}, value->home});
    else
        emit(as, (instruction){OP_COPY, 0, reg, 1, {value->reg}});
    as->pinned |= 1U << reg;
    return reg;
}

static void load(assembler *as, int node)
{
    if (as->values[node].reg == NONE) hold(as, node, copy_to_register(as, &as->values[node]));
}

// What a store overwrites may still be needed.
static void rescue(assembler *as, memory_place place)
{
    for (int n = 0; n < as->flow->count; n++) {
        value_state *value = &as->values[n];
        if (value->home.base != place.base || value->home.offset != place.offset) continue;
        if (value->next_use != NEVER) load(as, n);
        value->home.base = BASE_NONE;
    }
}

// The input to read straight from memory, or NONE. That is best for one that isn't needed soon.
static int choose_memory_input(const assembler *as, int n, int step)
{
    const flow_node *node = &as->flow->nodes[n];
    const int *later_use = as->values[n].later_use;
    int best = NONE;
    for (int k = 0; k < node->inputs; k++)
        if (as->values[node->in[k]].reg == NONE && as->target->reads_memory(node, k) &&
            later_use[k] - step > SOON && (best == NONE || later_use[k] > later_use[best]))
            best = k;
    return best;
}

// Gives an operation that overwrites an input one that can be spared.
static int spare_input(assembler *as, instruction *it, const flow_node *node)
{
    int best = NONE;
    for (int k = 0; k < node->inputs; k++) {
        if (it->in[k] == IN_MEMORY) continue;
        if (as->holder[it->in[k]] == NONE) return it->in[k];
        if (best == NONE || as->values[node->in[k]].next_use > as->values[node->in[best]].next_use)
            best = k;
    }
    return it->in[best] = copy_to_register(as, &as->values[node->in[best]]);
}

static void forget_if_done(assembler *as, value_state *value)
{
    if (value->next_use != NEVER) return;
    if (value->home.base == BASE_STACK) as->free_offsets[as->free_count++] = value->home.offset;
    value->home.base = BASE_NONE;
    release(as, value);
}

static void assemble_node(assembler *as, int n, int step)
{
    const flow_node *node = &as->flow->nodes[n];
    instruction it = {node->op, node->table, NONE, node->inputs, .place = node->place};
    as->pinned = 0;
    for (int k = 0; k < node->inputs; k++)
        if (as->values[node->in[k]].reg != NONE) as->pinned |= 1U << as->values[node->in[k]].reg;
    const int from_memory = choose_memory_input(as, n, step);
    for (int k = 0; k < node->inputs; k++) {
        value_state *value = &as->values[node->in[k]];
        if (k == from_memory)
            it.place = value->home;
        else
            load(as, node->in[k]);
        it.in[k] = k == from_memory ? IN_MEMORY : value->reg;
        value->next_use = as->values[n].later_use[k];
    }
    if (node->op == OP_STORE) rescue(as, node->place);

    // The input in memory keeps its place there until a register for the result is found.
    for (int k = 0; k < node->inputs; k++)
        if (k != from_memory && (from_memory == NONE || node->in[k] != node->in[from_memory]))
            forget_if_done(as, &as->values[node->in[k]]);
    if (as->target->overwrites(node)) {
        it.to = spare_input(as, &it, node);
    } else if (node->op != OP_STORE) {
        as->pinned = 0;
        it.to = free_register(as);
    }
    if (from_memory != NONE) forget_if_done(as, &as->values[node->in[from_memory]]);
    if (as->values[n].next_use != NEVER) hold(as, n, it.to);
    emit(as, it);
}

static void assemble_body(assembler *as, const int *order, int steps)
{
    const flow_node *nodes = as->flow->nodes;
    for (int n = 0; n < as->flow->count; n++) {
        as->values[n] = (value_state){NONE, .next_use = NEVER};
        if (nodes[n].op == OP_LOAD) as->values[n].home = nodes[n].place;
    }
    for (int step = steps - 1; step >= 0; step--) {
        const flow_node *node = &nodes[order[step]];
        for (int k = 0; k < node->inputs; k++)
            as->values[order[step]].later_use[k] = as->values[node->in[k]].next_use;
        for (int k = 0; k < node->inputs; k++) as->values[node->in[k]].next_use = step;
    }
    for (int reg = 0; reg < MOST_REGISTERS; reg++) as->holder[reg] = NONE;
    as->frame.stack_bytes = as->free_count = 0;
    for (int step = 0; step < steps; step++) assemble_node(as, order[step], step);
}

static void align(code_buffer *code)
{
    code_put(code, 0, (int)(-code->size % ALIGNMENT));
}

static int64_t write_routine(assembler *as, code_buffer *code, const int *order, int steps)
{
    const code_flow *flow = as->flow;
    for (int n = 0; n < flow->count; n++) {
        const memory_place place = flow->nodes[n].place;
        if (place.base == BASE_ROWS && place.offset < as->frame.bias) as->frame.bias = place.offset;
    }
    // A first pass finds out how much stack it takes.
    code_buffer nowhere = {0};
    as->code = &nowhere;
    assemble_body(as, order, steps);
    as->code = code;

    align(code);
    as->frame.constants = (int)code->size;
    for (int i = 0; i < flow->constant_count * as->target->features.lanes; i++)
        code_put(code, flow->constants[i], 8);
    align(code);
    const size_t entry = code->size;
    as->target->begin(code, as->frame);
    const size_t loop = code->size;
    assemble_body(as, order, steps);
    as->target->end(code, as->frame, loop);
    return (int64_t)entry;
}

int64_t assemble_routine(code_buffer *code, const code_flow *flow, const code_target *target)
{
    if (!flow->nodes) return -1;
    assembler as = {flow, target, .frame = {.stride = flow->stride},
                    .values = calloc(flow->count, sizeof *as.values),
                    .free_offsets = malloc(flow->count * sizeof(int))};
    int *order = malloc(flow->count * sizeof *order);
    const int steps = as.values && as.free_offsets && order
                          ? schedule_flow(flow, target->features.registers, order)
                          : -1;
    const int64_t entry = steps < 0 ? -1 : write_routine(&as, code, order, steps);
    free(order);
    free(as.free_offsets);
    free(as.values);
    return entry;
}
