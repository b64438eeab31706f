// forms TARGET FILE: writes a routine with every form of instruction that the target has, on seeded
// registers and places. It prints what each was meant to do, for test_instructions.py.
#include "kernels/code/target.h"

#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 40 };

static const char *const op_names[] = {"load",       "store",       "gate",       "copy",
                                       "lanes_up",   "lanes_down",  "left_one",   "right_one",
                                       "shift_left", "shift_right", "rotate_left"};

static const code_target *target;
static code_buffer code;
static unsigned seed = 1;

static int draw(int limit)
{
    return (rand_r(&seed) >> 4) % limit;
}

// `memory` is the input that is in memory, or -1. `overwritten` is the one that gets the result.
static void emit(flow_node node, int memory, int overwritten)
{
    const int registers = target->features.registers;
    const int vectors = draw(2) ? draw(6) : draw(600);
    instruction it = {node.op, node.table, draw(registers), node.inputs,
                      .place = {BASE_ROWS + draw(3), 8 * target->features.lanes * vectors}};
    const int first = draw(registers), step = 1 + draw(5);
    for (int k = 0; k < it.inputs; k++)
        it.in[k] = k == memory ? IN_MEMORY : (first + k * step) % registers;
    if (overwritten >= 0) it.to = it.in[overwritten];
    target->emit(&code, it);
    printf("%s %d %d %d %d", op_names[it.op], it.table, it.place.base, it.place.offset, it.to);
    for (int k = 0; k < it.inputs; k++) printf(" %d", it.in[k]);
    puts("");
}

static void emit_all_ways(flow_op op, int table, int inputs)
{
    const flow_node node = {op, table, inputs};
    for (int round = 0; round < (inputs == 3 && target->features.rotates ? 1 : ROUNDS); round++)
        for (int memory = -1; memory < inputs; memory++) {
            if (op == OP_LOAD ? memory < 0 : memory >= 0 && !target->reads_memory(&node, memory))
                continue;
            if (!target->overwrites(&node)) emit(node, memory, -1);
            for (int k = 0; k < inputs && target->overwrites(&node); k++)
                if (k != memory) emit(node, memory, k);
        }
}

int main(int argc, char **argv)
{
    static const char *const names[] = {"avx2", "avx512", "neon", "sha3"};
    const code_target *const targets[] = {&target_avx2, &target_avx512, &target_neon,
                                          &target_neon_sha3};
    for (int i = 0; argc == 3 && i < 4; i++)
        if (strcmp(argv[1], names[i]) == 0) target = targets[i];
    if (!target) return 2;
    static uint8_t bytes[1 << 16];
    code = (code_buffer){bytes, 0, sizeof bytes};
    const routine_frame frame = {.constants = 0, .stack_bytes = 4160, .bias = -1024, .stride = 512};
    target->begin(&code, frame);
    const size_t loop = code.size;

    for (flow_op op = OP_LOAD; op <= OP_RIGHT_ONE; op++)
        if (op != OP_GATE) emit_all_ways(op, 0, 1);
    emit_all_ways(OP_SHIFT_LEFT, 0, 2);
    if (!target->features.signed_shifts) emit_all_ways(OP_SHIFT_RIGHT, 0, 2);
    if (target->features.rotates) emit_all_ways(OP_ROTATE_LEFT, 0, 2);
    for (int table = 0; table < 256; table++)
        if (gate_is_among(table, target->gates))
            emit_all_ways(OP_GATE, table, gate_has_two_inputs(table) ? 2 : 3);

    target->end(&code, frame, loop);
    FILE *file = fopen(argv[2], "wb");
    return !(file && code.size <= code.room && fwrite(bytes, code.size, 1, file) == 1 &&
             fclose(file) == 0);
}
