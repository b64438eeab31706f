// The one table of which rows belong to which strip, and which strips to which rank.
//
// Strips are numbered over the whole job, from the top of the board. Each has at least one row, so
// a rank has fewer strips than threads, or none, where rows are scarce. Rows can change their
// strip, but a strip never its rank. All ranks hold the same table.
#pragma once

#include "base/integer.h"

#include <stdbool.h>

// Rows of the board from `first` up to, but without, `end`. Empty unless first < end.
typedef struct {
    int64_t first, end;
} row_range;

static inline int64_t range_count(row_range range)
{
    return max64(0, range.end - range.first);
}

static inline bool range_equal(row_range a, row_range b)
{
    return a.first == b.first && a.end == b.end;
}

static inline row_range range_overlap(row_range a, row_range b)
{
    return (row_range){max64(a.first, b.first), min64(a.end, b.end)};
}

// The smallest range that has both.
static inline row_range range_hull(row_range a, row_range b)
{
    if (!range_count(a) || !range_count(b)) return range_count(a) ? a : b;
    return (row_range){min64(a.first, b.first), max64(a.end, b.end)};
}

typedef row_range byte_range; // of a plain row

enum { TOP, BOTTOM }; // the sides of a strip

typedef struct {
    int ranks, strips;
    int *first_strip;   // of each rank, and then the number of strips
    int64_t *first_row; // of each strip, and then the number of rows
} row_partition;

// Bands that are equal or, if `by_threads`, in proportion to their ranks' threads; each in equal
// strips. All three are false if memory runs out; partition_free is due either way.
bool partition_create(row_partition *table, int64_t rows, int ranks, const int *threads,
                      bool by_threads);
// Each strip gets `least_rows`, and a share of the rest by the speed of its rank's threads.
bool partition_by_speed(row_partition *table, int64_t rows, int ranks, const int *threads,
                        const double *speeds, int64_t least_rows);
bool partition_copy(row_partition *copy, const row_partition *table);
void partition_free(row_partition *table);

static inline row_range partition_strip(const row_partition *table, int strip)
{
    return (row_range){table->first_row[strip], table->first_row[strip + 1]};
}

static inline row_range partition_band(const row_partition *table, int rank)
{
    return (row_range){table->first_row[table->first_strip[rank]],
                       table->first_row[table->first_strip[rank + 1]]};
}

static inline int partition_strips_in(const row_partition *table, int rank)
{
    return table->first_strip[rank + 1] - table->first_strip[rank];
}

int partition_strip_of(const row_partition *table, int64_t row);
int partition_rank_of(const row_partition *table, int strip);

// The strip on that side, or -1 at a dead border.
int partition_neighbour(const row_partition *table, int strip, int side, bool torus);

// The extremes over the job, in rows.
typedef struct {
    int64_t thinnest_strip, thickest_strip;
} partition_shape;

partition_shape partition_survey(const row_partition *table);
