// What the source of a circuit needs. source.h says what that source defines.
//
// The host defines SIGNALS (those of a column), and for NVIDIA PTX.

typedef struct {
    vec signal[SIGNALS];
} column;

typedef struct {
    vec left, right;
} cell_pair;

// GATE gives bit 4a + 2b + c of its table, as in kernels/circuit/circuit.h. NVIDIA's compiler
// doesn't find its three-input instruction for every table.
#ifdef PTX
INLINE vec GATE(vec a, vec b, vec c, uint table)
{
    vec gate;
    __asm__("lop3.b32 %0, %1, %2, %3, %4;" : "=r"(gate) : "r"(a), "r"(b), "r"(c), "i"(table));
    return gate;
}
#else // the circuit has only the gates of GATES_SELECT
#define GATE(a, b, c, table) GATE_##table(a, b, c)
#define GATE_0xc0(a, b, c) ((a) & (b))
#define GATE_0xfc(a, b, c) ((a) | (b))
#define GATE_0x3c(a, b, c) ((a) ^ (b))
#define GATE_0x30(a, b, c) and_not(a, b)
#define GATE_0xca(a, b, c) select_bits(a, b, c)
#endif

// For AMD's GPUs, LLVM turns most selects and all and-nots into several instructions.
#ifdef __AMDGCN__
INLINE vec select_bits(vec pick, vec one, vec zero)
{
    vec gate;
    __asm__("v_bfi_b32 %0, %1, %2, %3" : "=v"(gate) : "v"(pick), "v"(one), "v"(zero));
    return gate;
}

INLINE vec and_not(vec a, vec b)
{
    vec gate;
    __asm__("v_bfi_b32 %0, %1, 0, %2" : "=v"(gate) : "v"(b), "v"(a));
    return gate;
}
#else
#define select_bits(pick, one, zero) bitselect(zero, one, pick)
#define and_not(a, b) ((a) & ~(b))
#endif
