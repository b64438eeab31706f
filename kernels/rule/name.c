// Writing a rule's name. Each writer reads the name off a few cases of the table, and returns the
// table that the name stands for. The notation can state the rule if the two are equal.
#include "kernels/rule/rule.h"

#include "kernels/rule/notation.h"

#include <stdio.h>

static rule_table write_counts(const rule_table *table, rule_notation notation, char *name)
{
    const notation_cells seen = notation_cells_of(notation);
    unsigned counts[2] = {0};
    for (int centre = 0; centre < 2; centre++) {
        name = stpcpy(name, centre ? "/S" : "B");
        int cells = centre * TABLE_CENTRE;
        for (int count = 0; count < seen.count; count++) {
            if (table_get(table, cells)) {
                counts[centre] |= 1U << count;
                *name++ = (char)('0' + count);
            }
            // The centre is in the middle of the list, and is passed over.
            cells |= 1 << seen.bits[(seen.count / 2 + 1 + count) % seen.count];
        }
    }
    stpcpy(name, notation == NOTATION_COUNTS_HEXAGONAL     ? "H"
                 : notation == NOTATION_COUNTS_VON_NEUMANN ? "V"
                                                           : "");
    return notation_of_counts(notation, counts);
}

// Lists the shapes that are missing, after a minus, where that is shorter.
static char *write_count_with_shapes(char *name, int count, unsigned shapes)
{
    const unsigned missing = notation_shapes_of(count) & ~shapes;
    if (shapes) *name++ = (char)('0' + count);
    if (!missing) return name;
    if (1 + __builtin_popcount(missing) < __builtin_popcount(shapes)) {
        *name++ = '-';
        shapes = missing;
    }
    for (int letter = 0; letter < NOTATION_SHAPES; letter++)
        if (shapes >> letter & 1) *name++ = NOTATION_ALPHABET[letter];
    return name;
}

static rule_table write_letters(const rule_table *table, char *name)
{
    shape_sets shapes[2] = {0};
    for (int centre = 0; centre < 2; centre++) {
        name = stpcpy(name, centre ? "/S" : "B");
        for (int count = 0; count <= 8; count++) {
            for (int letter = 0; letter < NOTATION_SHAPES; letter++) {
                const int cells = notation_shape(count, letter);
                if (cells >= 0 && table_get(table, cells | centre * TABLE_CENTRE))
                    shapes[centre].of_count[count] |= 1U << letter;
            }
            name = write_count_with_shapes(name, count, shapes[centre].of_count[count]);
        }
    }
    *name = '\0';
    return notation_of_shapes(shapes);
}

// Golly has only the even numbers, which are those without B0.
static rule_table write_wolfram(const rule_table *table, char *name)
{
    int number = 0;
    for (int above = 1; above < 8; above++)
        number |= table_get(table, above * table_cell(0, 2)) << above;
    snprintf(name, RULE_NAME_SIZE, "W%d", number);
    return notation_of_wolfram(number);
}

static rule_table write_map(const rule_table *table, rule_notation notation, char *name)
{
    const notation_cells seen = notation_cells_of(notation);
    uint8_t values[RULE_NAME_SIZE] = {0};
    for (int cells = 0; cells < TABLE_CASES; cells++) {
        const int bit = notation_case(&seen, cells);
        values[bit / 6] |= table_get(table, cells) << (5 - bit % 6);
    }
    char *digits = stpcpy(name, "MAP");
    const int length = notation_map_length(notation);
    for (int i = 0; i < length; i++) digits[i] = NOTATION_BASE_64[values[i]];
    digits[length] = '\0';
    return notation_of_map(notation, digits);
}

static bool write_in(rule_notation notation, const rule_table *table, char name[RULE_NAME_SIZE])
{
    const rule_table named = notation < NOTATION_LETTERS    ? write_counts(table, notation, name)
                             : notation == NOTATION_LETTERS ? write_letters(table, name)
                             : notation == NOTATION_WOLFRAM ? write_wolfram(table, name)
                                                            : write_map(table, notation, name);
    return table_equal(&named, table);
}

// The last notation can state any rule.
void rule_name(life_rule rule, char name[RULE_NAME_SIZE])
{
    for (rule_notation notation = 0; notation < NOTATIONS; notation++)
        if (write_in(notation, &rule.table, name)) return;
}

void rule_name_for_golly(life_rule rule, char name[RULE_NAME_SIZE])
{
    if (!write_in(rule.notation, &rule.table, name)) rule_name(rule, name);
}
