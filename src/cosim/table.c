#include "cosim/table.h"

#include <math.h>

static const double *row_at(const signal_table *table, int64_t row)
{
    return table->cells + row * (table->column_count + 1);
}

int64_t table_seek(const signal_table *table, int64_t row, double time)
{
    while (row + 1 < table->row_count && row_at(table, row + 1)[0] <= time) row++;
    return row;
}

double table_value(const signal_table *table, int64_t row, int column, double time, bool hold)
{
    const double *here = row_at(table, row), from = here[column + 1];
    if (hold || time <= here[0] || row + 1 == table->row_count) return from;
    const double *next = row_at(table, row + 1), to = next[column + 1];
    if (to == from) return from;
    const double share = (time - here[0]) / (next[0] - here[0]);
    if (isinf(to - from)) return from * (1 - share) + to * share;
    // A statement of its own, or clang would fuse it with the sum on some CPUs.
    const double rise = (to - from) * share;
    return fmin(fmax(from + rise, fmin(from, to)), fmax(from, to));
}
