// AVX2 and AVX-512F. A routine has the rows in rdi, its count in rsi, and its constants in rdx.
#include "kernels/code/target.h"

enum { RDX = 2, RSP = 4, RDI = 7 };
enum { MAP_0F = 1, MAP_0F38, MAP_0F3A };
enum { NO_BYTE = -1 };

// An instruction with the prefix 66 whose lanes have 64 bits, in the terms of Intel's manual.
typedef struct {
    int map, opcode;
    int reg, vvvv, rm; // rm may be IN_MEMORY
    int immediate;
} x86_form;

static int gate_opcode(int table)
{
    switch (table) {
    case GATE_AND: return 0xdb;
    case GATE_AND_NOT: return 0xdf;
    case GATE_OR: return 0xeb;
    default: return 0xef;
    }
}

// vpternlogq overwrites its first input, and only its last can be in memory.
static x86_form three_input_form(instruction it)
{
    int first = 0;
    while (it.in[first] != it.to) first++;
    int second = (first + 1) % 3;
    if (it.in[second] == IN_MEMORY) second = (first + 2) % 3;
    const int third = 3 - first - second;
    unsigned now[3] = {0};
    now[first] = GATE_A, now[second] = GATE_B, now[third] = GATE_C;
    const int table = (int)GATE_VALUE(it.table, now[0], now[1], now[2]);
    return (x86_form){MAP_0F3A, 0x25, it.to, it.in[second], it.in[third], table};
}

static x86_form form_of(instruction it, bool avx512)
{
    const int a = it.in[0], b = it.in[1];
    switch (it.op) {
    case OP_LOAD:
    case OP_COPY: return (x86_form){MAP_0F, 0x6f, it.to, 0, a, NO_BYTE};
    case OP_STORE: return (x86_form){MAP_0F, 0x7f, a, 0, IN_MEMORY, NO_BYTE};
    case OP_LANES_UP:
        return avx512 ? (x86_form){MAP_0F3A, 0x03, it.to, a, a, 7}
                      : (x86_form){MAP_0F3A, 0x00, it.to, 0, a, 0x93};
    case OP_LANES_DOWN:
        return avx512 ? (x86_form){MAP_0F3A, 0x03, it.to, a, a, 1}
                      : (x86_form){MAP_0F3A, 0x00, it.to, 0, a, 0x39};
    // More units can add than can shift.
    case OP_LEFT_ONE: return (x86_form){MAP_0F, 0xd4, it.to, a, a, NO_BYTE};
    case OP_RIGHT_ONE: return (x86_form){MAP_0F, 0x73, 2, it.to, a, 1};
    case OP_SHIFT_LEFT: return (x86_form){MAP_0F38, 0x47, it.to, a, b, NO_BYTE};
    case OP_SHIFT_RIGHT: return (x86_form){MAP_0F38, 0x45, it.to, a, b, NO_BYTE};
    case OP_ROTATE_LEFT: return (x86_form){MAP_0F38, 0x15, it.to, a, b, NO_BYTE};
    case OP_GATE: break;
    }
    if (it.inputs == 3) return three_input_form(it);
    const bool swapped = it.table == GATE_AND_NOT || a == IN_MEMORY; // vpandn inverts its first
    return (x86_form){MAP_0F,          gate_opcode(it.table), it.to,
                      swapped ? b : a, swapped ? a : b,       NO_BYTE};
}

// All after the prefix. An offset of one byte counts in units of `scale`.
static void put_operands(code_buffer *code, x86_form form, memory_place place, int scale)
{
    code_put(code, form.opcode, 1);
    if (form.rm == IN_MEMORY) {
        const int base = place.base == BASE_ROWS ? RDI : place.base == BASE_STACK ? RSP : RDX;
        const bool is_short = place.offset / scale <= INT8_MAX;
        code_put(code, (is_short ? 0x40 : 0x80) | (form.reg & 7) << 3 | base, 1);
        if (base == RSP) code_put(code, 0x24, 1);
        code_put(code, is_short ? place.offset / scale : place.offset, is_short ? 1 : 4);
    } else {
        code_put(code, 0xc0 | (form.reg & 7) << 3 | (form.rm & 7), 1);
    }
    if (form.immediate != NO_BYTE) code_put(code, form.immediate, 1);
}

// Prefixes hold the registers' high bits inverted.
static unsigned inverted_bit(int reg, int bit)
{
    return reg == IN_MEMORY || !(reg >> bit & 1);
}

static void emit_avx2(code_buffer *code, instruction it)
{
    const x86_form form = form_of(it, false);
    const unsigned r = inverted_bit(form.reg, 3), b = inverted_bit(form.rm, 3);
    const unsigned last = (15 - form.vvvv) << 3 | 0x05; // 256 bits, and the prefix 66
    if (form.map == MAP_0F && b)
        code_put(code, 0xc5 | (r << 7 | last) << 8, 2);
    else
        code_put(code,
                 0xc4 | (r << 7 | 0x40 | b << 5 | form.map) << 8 |
                     ((form.map != MAP_0F) << 7 | last) << 16,
                 3);
    put_operands(code, form, it.place, 1);
}

static void emit_avx512(code_buffer *code, instruction it)
{
    const x86_form form = form_of(it, true);
    code_put(code, 0x62, 1);
    code_put(code,
             inverted_bit(form.reg, 3) << 7 | inverted_bit(form.rm, 4) << 6 |
                 inverted_bit(form.rm, 3) << 5 | inverted_bit(form.reg, 4) << 4 | form.map,
             1);
    code_put(code, 0x85 | (15 - form.vvvv % 16) << 3, 1);
    code_put(code, 0x40 | inverted_bit(form.vvvv, 4) << 3, 1);
    put_operands(code, form, it.place, 64);
}

// An instruction of three bytes, and its operand of four.
static void put_with_number(code_buffer *code, unsigned start, int64_t number)
{
    code_put(code, start, 3);
    code_put(code, number, 4);
}

static void begin(code_buffer *code, routine_frame frame)
{
    code_put(code, 0xfa1e0ff3, 4);                                              // endbr64
    put_with_number(code, 0x158d48, frame.constants - (int64_t)code->size - 7); // lea rdx, [rip+]
    put_with_number(code, 0xc78148, frame.bias);                                // add rdi
    code_put(code, 0xe5894855, 4);                      // push rbp; mov rbp, rsp
    put_with_number(code, 0xec8148, frame.stack_bytes); // sub rsp
    code_put(code, 0xc0e48348, 4);                      // and rsp, -64
}

static void end(code_buffer *code, routine_frame frame, size_t loop)
{
    put_with_number(code, 0xc78148, frame.stride); // add rdi
    code_put(code, 0xceff48, 3);                   // dec rsi
    code_put(code, 0x850f, 2);                     // jne
    code_put(code, loop - code->size - 4, 4);
    code_put(code, 0xc3c977f8c5, 5); // vzeroupper; leave; ret
}

static bool reads_memory(const flow_node *node, int input)
{
    if (node->op == OP_GATE) return node->table != GATE_AND_NOT || input == 0;
    return input == 1; // the counts of a shift
}

static bool overwrites(const flow_node *node)
{
    return node->inputs == 3;
}

const code_target target_avx2 = {GATES_TWO_INPUTS, {4, 16}, reads_memory, overwrites, begin,
                                 emit_avx2,        end};
// AVX-512 has eight lanes, 32 registers, rotations and any gate.
const code_target target_zen5 = {
    GATES_DEAR_THREE, {8, 32, true, true}, reads_memory, overwrites, begin, emit_avx512, end};
const code_target target_avx512 = {GATES_ANY_THREE, {8, 32, true, true}, reads_memory, overwrites,
                                   begin,           emit_avx512,         end};
