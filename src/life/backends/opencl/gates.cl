// What kernels/three_input.h needs.

typedef void any_rule_table; // a rule is compiled in

#ifdef PTX // NVIDIA's compiler doesn't find the three-input instruction by itself
INLINE vec GATE(vec a, vec b, vec c, uint table)
{
    vec gate;
    __asm__("lop3.b32 %0, %1, %2, %3, %4;" : "=r"(gate) : "r"(a), "r"(b), "r"(c), "i"(table));
    return gate;
}
#else
// Each step takes an input out of the table, and the compiler folds what is constant.
#define GATE0(table) (-(vec)((table)&1))
#define GATE1(c, table) (GATE0(table) ^ ((c)&GATE0((table) ^ (table) >> 1)))
#define GATE2(b, c, table) (GATE1(c, table) ^ ((b)&GATE1(c, (table) ^ (table) >> 2)))
#define GATE(a, b, c, table) (GATE2(b, c, table) ^ ((a)&GATE2(b, c, (table) ^ (table) >> 4)))
#endif

INLINE column add3(vec a, vec b, vec c)
{
    return (column){GATE(a, b, c, 0x96), GATE(a, b, c, 0xe8), b};
}
