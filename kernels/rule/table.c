#include "kernels/rule/table.h"

static int neighbours(int cells)
{
    return __builtin_popcount(cells & ~TABLE_CENTRE);
}

rule_table table_of_counts(unsigned birth, unsigned survival)
{
    rule_table table = {0};
    for (int cells = 0; cells < TABLE_CASES; cells++)
        if ((cells & TABLE_CENTRE ? survival : birth) >> neighbours(cells) & 1)
            table_set(&table, cells);
    return table;
}

bool table_has_counts(const rule_table *table, unsigned counts[2])
{
    counts[0] = counts[1] = 0;
    for (int cells = 0; cells < TABLE_CASES; cells++)
        counts[(cells & TABLE_CENTRE) != 0] |= (unsigned)table_get(table, cells)
                                               << neighbours(cells);
    const rule_table by_counts = table_of_counts(counts[0], counts[1]);
    return table_equal(table, &by_counts);
}

bool table_is_life_like(const rule_table *table)
{
    return table_has_counts(table, (unsigned[2]){0});
}

// The bits in `low` change places with those that are `distance` higher.
static int swapped(int cells, int low, int distance)
{
    const int differing = (cells ^ cells >> distance) & low;
    return cells ^ differing ^ differing << distance;
}

static rule_table reflected(const rule_table *table, bool diagonally)
{
    rule_table image = {0};
    for (int cells = 0; cells < TABLE_CASES; cells++) {
        // Each octal digit is a row.
        const int moved =
            diagonally ? swapped(swapped(cells, 0042, 2), 0004, 4) : swapped(cells, 0111, 2);
        if (table_get(table, cells)) table_set(&image, moved);
    }
    return image;
}

rule_table table_mirrored(const rule_table *table)
{
    return reflected(table, false);
}

rule_table table_transposed(const rule_table *table)
{
    return reflected(table, true);
}
