// What kernels/three_input.h needs, and a circuit for any rule.

typedef void rule_table; // a rule is compiled in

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

#ifdef ONE_OR_THREE // and TWO and ZERO_OR_FOUR: the tables of kernels/rule_gates.h
INLINE vec any_rule_cell(column outer, column b, column c, vec cell)
{
    const column ones = add3(outer.lo, b.lo, c.lo), twos = add3(outer.hi, b.hi, c.hi);
    const vec sides = GATE(twos.hi, ones.lo, cell, ONE_OR_THREE);
    const vec two = GATE(twos.hi, ones.lo, cell, TWO);
    const vec ends = GATE(twos.hi, ones.lo, cell, ZERO_OR_FOUR);
    const vec even = GATE(ones.hi ^ twos.hi, two, ends, 0xca);
    return GATE(ones.hi ^ twos.lo, sides, even, 0xca);
}

INLINE cell_pair any_rule(column a, column b, column c, column d, const rule_table *table)
{
    return (cell_pair){any_rule_cell(a, b, c, b.cell), any_rule_cell(d, b, c, c.cell)};
}
#endif
