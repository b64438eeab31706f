// NEON on AArch64. A routine has the rows in x0, its count in x1, and its constants in x2.
#include "kernels/code/target.h"

#include <stdlib.h>

enum { X0, X1, X2, SP = 31 };

static void put(code_buffer *code, uint32_t word)
{
    code_put(code, word, 4);
}

// A caller keeps v8 to v15, so they stay unused.
static uint32_t vector(int reg)
{
    return reg < 8 ? reg : reg + 8;
}

static uint32_t operands(int to, int n, int m)
{
    return vector(m) << 16 | vector(n) << 5 | vector(to);
}

static uint32_t access(int reg, memory_place place)
{
    const uint32_t base = place.base == BASE_ROWS ? X0 : place.base == BASE_STACK ? SP : X2;
    return (uint32_t)place.offset / 16 << 10 | base << 5 | vector(reg);
}

static uint32_t gate_word(instruction it)
{
    const int to = it.to, a = it.in[0], b = it.in[1], c = it.in[2];
    switch (it.table) {
    case GATE_AND: return 0x4e201c00 | operands(to, a, b);
    case GATE_AND_NOT: return 0x4e601c00 | operands(to, a, b); // bic
    case GATE_OR: return 0x4ea01c00 | operands(to, a, b);
    case GATE_XOR: return 0x6e201c00 | operands(to, a, b);
    case GATE_XOR3: return 0xce000000 | operands(to, a, b) | vector(c) << 10;
    case GATE_XOR_AND_NOT: return 0xce200000 | operands(to, a, b) | vector(c) << 10; // bcax
    default: // a select has a form for each input that it may overwrite
        if (to == a) return 0x6e601c00 | operands(to, b, c); // bsl
        if (to == c) return 0x6ea01c00 | operands(to, b, a); // bit
        return 0x6ee01c00 | operands(to, c, a);              // bif
    }
}

static uint32_t word_of(instruction it)
{
    const int to = it.to, a = it.in[0];
    switch (it.op) {
    case OP_LOAD: return 0x3dc00000 | access(to, it.place);
    case OP_STORE: return 0x3d800000 | access(a, it.place);
    case OP_GATE: return gate_word(it);
    case OP_COPY: return 0x4ea01c00 | operands(to, a, a); // orr
    case OP_LANES_UP:
    case OP_LANES_DOWN: return 0x6e004000 | operands(to, a, a); // ext, by 8 bytes
    case OP_LEFT_ONE: return 0x4ee08400 | operands(to, a, a);   // add
    case OP_RIGHT_ONE: return 0x6f7f0400 | operands(to, a, 0);  // ushr, by 1
    default: return 0x6ee04400 | operands(to, a, it.in[1]);     // ushl
    }
}

static void emit(code_buffer *code, instruction it)
{
    put(code, word_of(it));
}

// As two instructions, for the number's low 12 bits and for the next.
static void put_add(code_buffer *code, uint32_t reg, int number)
{
    const uint32_t start = (number < 0 ? 0xd1000000 : 0x91000000) | reg << 5 | reg;
    const uint32_t size = abs(number);
    if (size % 4096) put(code, start | size % 4096 << 10);
    if (size / 4096) put(code, start | 1 << 22 | size / 4096 << 10);
}

static void begin(code_buffer *code, routine_frame frame)
{
    const uint32_t away = (uint32_t)(frame.constants - code->size) / 4 & 0x7ffff;
    put(code, 0x10000000 | away << 5 | X2); // adr
    put_add(code, X0, frame.bias);
    put_add(code, SP, -frame.stack_bytes);
}

static void end(code_buffer *code, routine_frame frame, size_t loop)
{
    put_add(code, X0, frame.stride);
    put(code, 0xf1000421);                                                      // subs x1, x1, 1
    put(code, 0x54000001 | ((uint32_t)(loop - code->size) / 4 & 0x7ffff) << 5); // b.ne
    put_add(code, SP, frame.stack_bytes);
    put(code, 0xd65f03c0); // ret
}

static bool reads_memory(const flow_node *node, int input)
{
    (void)node, (void)input;
    return false;
}

static bool overwrites(const flow_node *node)
{
    return node->table == GATE_SELECT;
}

const code_target target_neon = {
    GATES_SELECT, {2, 24, .signed_shifts = true}, reads_memory, overwrites, begin, emit, end};
const code_target target_neon_sha3 = {
    GATES_SHA3, {2, 24, .signed_shifts = true}, reads_memory, overwrites, begin, emit, end};
