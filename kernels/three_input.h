// Template: circuits for hardware whose logic has three inputs. It is also OpenCL C. The including
// file has column.h, defines rule_table and INLINE as step.h has them, and:
//   GATE(a, b, c, table)  bit 4a + 2b + c of `table`, for every bit of the vectors
//
// These circuits were found by simulated annealing and have no meaning gate by gate; the tests try
// each on every input.
INLINE cell_pair conway(column a, column b, column c, column d, const rule_table *table)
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

INLINE cell_pair highlife(column a, column b, column c, column d, const rule_table *table)
{
    (void)table;
    vec g0 = GATE(b.hi, b.lo, c.hi, 0x96);
    vec g1 = GATE(g0, b.lo, c.lo, 0x4b);
    vec g2 = GATE(b.hi, g1, c.hi, 0x24);
    vec g3 = GATE(b.lo, c.lo, g2, 0xbc);
    vec g4 = GATE(a.lo, b.cell, g3, 0xda);
    vec g5 = GATE(g1, a.hi, g2, 0x7e);
    vec g6 = GATE(g2, g1, d.hi, 0x7e);
    vec g7 = GATE(g1, c.hi, g3, 0x85);
    vec g8 = GATE(a.hi, b.cell, g7, 0x96);
    vec g9 = GATE(g4, g5, g8, 0x38);
    vec g10 = GATE(g3, d.lo, c.cell, 0xbc);
    vec g11 = GATE(g7, c.cell, d.hi, 0x96);
    vec g12 = GATE(g10, g6, g11, 0x38);
    return (cell_pair){g9, g12};
}

INLINE cell_pair day_and_night(column a, column b, column c, column d, const rule_table *table)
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
