// Template: circuits for hardware whose logic has three inputs. It is also OpenCL C. The including
// file has column.h, defines any_rule_table and INLINE as step.h has them, and:
//   GATE(a, b, c, table)  bit 4a + 2b + c of `table`, for every bit of the vectors
//
// The named rules' circuits come from a search, and have no meaning gate by gate. See
// docs/internals/circuits.md.
INLINE cell_pair conway(column a, column b, column c, column d, const any_rule_table *table)
{
    (void)table;
    vec g0 = GATE(c.hi, b.hi, c.lo, 0x17);
    vec g1 = b.lo ^ c.lo;
    vec g2 = GATE(g0, b.hi, c.hi, 0x97);
    vec g3 = GATE(g2, c.lo, g1, 0xbe);
    vec g4 = a.lo ^ g1;
    vec g5 = d.lo ^ g1;
    vec g6 = GATE(g3, g4, g2, 0xa3);
    vec g7 = GATE(g6, g3, d.lo, 0xd1);
    vec g8 = GATE(g7, d.hi, g0, 0x92);
    vec g9 = GATE(g8, c.cell, g5, 0xe0);
    vec g10 = GATE(g6, a.hi, g0, 0x92);
    vec g11 = GATE(g10, g4, b.cell, 0xe0);
    return (cell_pair){g11, g9};
}

INLINE cell_pair highlife(column a, column b, column c, column d, const any_rule_table *table)
{
    (void)table;
    vec g0 = GATE(b.hi, c.lo, b.lo, 0x1e);
    vec g1 = GATE(b.hi, g0, c.hi, 0xde);
    vec g2 = GATE(g0, g1, c.hi, 0xa6);
    vec g3 = GATE(b.lo, g1, c.lo, 0x85);
    vec g4 = GATE(c.cell, g3, d.lo, 0x06);
    vec g5 = GATE(b.cell, g3, a.lo, 0x06);
    vec g6 = GATE(a.lo, g1, g3, 0x6e);
    vec g7 = GATE(g5, a.hi, g2, 0x4a);
    vec g8 = GATE(g1, d.lo, g3, 0x7a);
    vec g9 = GATE(g2, d.hi, g4, 0x58);
    vec g10 = GATE(g6, g7, a.hi, 0x61);
    vec g11 = GATE(g8, g9, d.hi, 0x61);
    return (cell_pair){g10, g11};
}

INLINE cell_pair day_and_night(column a, column b, column c, column d, const any_rule_table *table)
{
    (void)table;
    vec g0 = GATE(c.lo, b.hi, b.lo, 0x6c);
    vec g1 = GATE(g0, a.hi, c.hi, 0x96);
    vec g2 = GATE(b.lo, b.cell, c.lo, 0x5a);
    vec g3 = GATE(a.lo, g2, b.cell, 0x96);
    vec g4 = GATE(g3, g1, g2, 0xf1);
    vec g5 = GATE(b.cell, g1, g2, 0x63);
    vec g6 = GATE(g1, d.hi, a.hi, 0x96);
    vec g7 = GATE(a.hi, b.hi, c.hi, 0xe8);
    vec g8 = GATE(g7, g5, g4, 0x72);
    vec g9 = GATE(g4, c.cell, d.lo, 0x99);
    vec g10 = GATE(g9, g6, g2, 0xb5);
    vec g11 = GATE(b.hi, d.hi, c.hi, 0xe8);
    vec g12 = GATE(g2, c.cell, g6, 0x59);
    vec g13 = GATE(g10, g11, g12, 0x5c);
    return (cell_pair){g8, g13};
}

// For any rule. A block is a cell and its neighbours. Half its total, rounded down, is odd where
// odd_half is set, and then 1 + 2 * high. Elsewhere it is 2 * (carry + high).
typedef struct {
    vec odd, carry, high, odd_half;
} block_total;

// The cell is in column b. What depends on b and c alone serves a pair.
INLINE block_total total_of_block(column outer, column b, column c)
{
    const vec ones = b.lo ^ c.lo, twos = b.hi ^ c.hi;
    const vec carry = GATE(b.lo, outer.lo, ones, 0xd8);
    return (block_total){ones ^ outer.lo, carry, GATE(b.hi, outer.hi, twos, 0xd8),
                         GATE(twos, outer.hi, carry, 0x96)};
}

// These two pick the next state from the three gates of rule_gates.h.
INLINE vec if_even_half(block_total total, vec zero_or_two, vec two_or_four)
{
    return GATE(zero_or_two, two_or_four, total.carry, 0xd8);
}

INLINE vec by_half(block_total total, vec even, vec one_or_three)
{
    return GATE(even, one_or_three, total.odd_half, 0xd8);
}

#ifdef ONE_OR_THREE // and ZERO_OR_TWO and TWO_OR_FOUR, where a rule's tables are compiled in
INLINE vec any_rule_cell(block_total total, vec cell)
{
    const vec even = if_even_half(total, GATE(total.high, total.odd, cell, ZERO_OR_TWO),
                                  GATE(total.high, total.odd, cell, TWO_OR_FOUR));
    return by_half(total, even, GATE(total.high, total.odd, cell, ONE_OR_THREE));
}

INLINE cell_pair any_rule(column a, column b, column c, column d, const any_rule_table *table)
{
    (void)table;
    return (cell_pair){any_rule_cell(total_of_block(a, b, c), b.cell),
                       any_rule_cell(total_of_block(d, c, b), c.cell)};
}
#endif
