#include "kernels/rule/notation.h"

enum { SE, S, SW, E, CENTRE, W, NE, N, NW }; // bits of a case

notation_cells notation_cells_of(rule_notation notation)
{
    switch (notation) {
    case NOTATION_COUNTS_VON_NEUMANN:
    case NOTATION_MAP_VON_NEUMANN: return (notation_cells){5, {N, W, CENTRE, E, S}};
    // Golly reads the rows of a hexagonal MAP from the bottom up.
    case NOTATION_COUNTS_HEXAGONAL:
    case NOTATION_MAP_HEXAGONAL: return (notation_cells){7, {S, SE, W, CENTRE, E, NW, N}};
    default: return (notation_cells){9, {NW, N, NE, W, CENTRE, E, SW, S, SE}};
    }
}

int notation_case(const notation_cells *cells, int table_case)
{
    int number = 0;
    for (int i = 0; i < cells->count; i++) number = 2 * number + (table_case >> cells->bits[i] & 1);
    return number;
}

rule_table notation_of_counts(rule_notation notation, const unsigned counts[2])
{
    const notation_cells seen = notation_cells_of(notation);
    int neighbours = 0;
    for (int i = 0; i < seen.count; i++) neighbours |= 1 << seen.bits[i] & ~TABLE_CENTRE;
    rule_table table = {0};
    for (int cells = 0; cells < TABLE_CASES; cells++)
        if (counts[cells >> CENTRE & 1] >> __builtin_popcount(cells & neighbours) & 1)
            table_set(&table, cells);
    return table;
}

int notation_shape(int count, int letter)
{
    // Each octal digit is a row. A shape of 5 to 8 neighbours is the negative of one of these.
    // clang-format off
    static const int shapes[5][NOTATION_SHAPES] = {
        // a     c     e     i     j     k     n     q     r     t     w     y     z
        {0000,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1},
        {  -1, 0400, 0200,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1,   -1},
        {0600, 0500, 0240, 0202,   -1, 0410, 0401,   -1,   -1,   -1,   -1,   -1,   -1},
        {0640, 0504, 0250, 0700, 0610, 0412, 0604, 0601, 0602,   -1,   -1, 0502,   -1},
        {0740, 0505, 0252, 0606, 0612, 0614, 0704, 0641, 0650, 0702, 0611, 0605, 0603},
    };
    // clang-format on
    if (count <= 4) return shapes[count][letter];
    const int negative = shapes[8 - count][letter];
    return negative < 0 ? -1 : negative ^ (TABLE_CASES - 1 - TABLE_CENTRE);
}

unsigned notation_shapes_of(int count)
{
    unsigned shapes = 0;
    for (int letter = 0; letter < NOTATION_SHAPES; letter++)
        if (notation_shape(count, letter) >= 0) shapes |= 1U << letter;
    return shapes;
}

rule_table notation_of_shapes(const shape_sets shapes[2])
{
    rule_table table = {0};
    for (int centre = 0; centre < 2; centre++)
        for (int count = 0; count <= 8; count++)
            for (int letter = 0; letter < NOTATION_SHAPES; letter++) {
                const int cells = notation_shape(count, letter);
                if (cells >= 0 && shapes[centre].of_count[count] >> letter & 1)
                    table_set(&table, cells + centre * TABLE_CENTRE);
            }
    // Four reflections, of the two kinds in turn, reach all eight orientations.
    for (int i = 0; i < 4; i++) {
        const rule_table image = i % 2 ? table_mirrored(&table) : table_transposed(&table);
        for (int word = 0; word < TABLE_WORDS; word++) table.words[word] |= image.words[word];
    }
    return table;
}

rule_table notation_of_wolfram(int number)
{
    rule_table table = {0};
    for (int cells = 0; cells < TABLE_CASES; cells++)
        if (cells & TABLE_CENTRE || number >> (cells >> NE) & 1) table_set(&table, cells);
    return table;
}

int notation_map_length(rule_notation notation)
{
    return ((1 << notation_cells_of(notation).count) + 5) / 6;
}

rule_table notation_of_map(rule_notation notation, const char *digits)
{
    static const char base_64[] = NOTATION_BASE_64;
    const notation_cells seen = notation_cells_of(notation);
    rule_table table = {0};
    for (int cells = 0; cells < TABLE_CASES; cells++) {
        const int bit = notation_case(&seen, cells);
        if ((strchr(base_64, digits[bit / 6]) - base_64) >> (5 - bit % 6) & 1)
            table_set(&table, cells);
    }
    return table;
}
