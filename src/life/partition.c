#include "life/partition.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static int64_t count_threads(int ranks, const int *threads)
{
    int64_t job_threads = 0;
    for (int rank = 0; rank < ranks; rank++) job_threads += threads[rank];
    return job_threads;
}

static bool allocate(row_partition *table, int64_t rows, int ranks, int64_t job_threads)
{
    *table = (row_partition){
        .ranks = ranks,
        .first_strip = calloc(ranks + 1U, sizeof *table->first_strip),
        .first_row = calloc(min64(job_threads, rows) + 1, sizeof *table->first_row),
    };
    return table->first_strip && table->first_row;
}

// The band begins where the one before it ends.
static void add_band(row_partition *table, int rank, int threads, int64_t end)
{
    const row_range band = {table->first_row[table->strips], end};
    const int64_t strips = min64(threads, range_count(band));
    for (int i = 1; i <= strips; i++)
        table->first_row[++table->strips] = band.first + share_start(range_count(band), strips, i);
    table->first_strip[rank + 1] = table->strips;
}

bool partition_create(row_partition *table, int64_t rows, int ranks, const int *threads,
                      bool by_threads)
{
    const int64_t job_threads = count_threads(ranks, threads);
    if (!allocate(table, rows, ranks, job_threads)) return false;
    const int64_t shares = by_threads ? job_threads : ranks;
    for (int64_t rank = 0, through = 0; rank < ranks; rank++) {
        through += by_threads ? threads[rank] : 1;
        add_band(table, (int)rank, threads[rank], share_start(rows, shares, through));
    }
    return true;
}

bool partition_by_speed(row_partition *table, int64_t rows, int ranks, const int *threads,
                        const double *speeds, int64_t least_rows)
{
    const int64_t job_threads = count_threads(ranks, threads);
    if (rows < job_threads * least_rows) return partition_create(table, rows, ranks, threads, true);
    if (!allocate(table, rows, ranks, job_threads)) return false;
    double job_speed = 0, speed = 0;
    for (int rank = 0; rank < ranks; rank++) job_speed += threads[rank] * speeds[rank];
    const double dealt = (double)(rows - job_threads * least_rows);
    for (int64_t rank = 0, through = 0; rank < ranks; rank++) {
        through += threads[rank];
        speed += threads[rank] * speeds[rank];
        const int64_t end = through * least_rows + (int64_t)(dealt * fmin(speed / job_speed, 1));
        add_band(table, (int)rank, threads[rank], rank + 1 < ranks ? end : rows);
    }
    return true;
}

bool partition_copy(row_partition *copy, const row_partition *table)
{
    const size_t strips_bytes = (table->ranks + 1U) * sizeof *table->first_strip;
    const size_t rows_bytes = (table->strips + 1U) * sizeof *table->first_row;
    *copy = (row_partition){table->ranks, table->strips, malloc(strips_bytes), malloc(rows_bytes)};
    if (!copy->first_strip || !copy->first_row) return false;
    memcpy(copy->first_strip, table->first_strip, strips_bytes);
    memcpy(copy->first_row, table->first_row, rows_bytes);
    return true;
}

void partition_free(row_partition *table)
{
    free(table->first_strip);
    free(table->first_row);
    *table = (row_partition){0};
}

int partition_strip_of(const row_partition *table, int64_t row)
{
    assert(row >= 0 && row < table->first_row[table->strips]);
    int strip = 0;
    for (int end = table->strips; end - strip > 1;) {
        const int middle = strip + (end - strip) / 2;
        *(table->first_row[middle] <= row ? &strip : &end) = middle;
    }
    return strip;
}

int partition_rank_of(const row_partition *table, int strip)
{
    assert(strip >= 0 && strip < table->strips);
    int rank = 0;
    for (int end = table->ranks; end - rank > 1;) {
        const int middle = rank + (end - rank) / 2;
        *(table->first_strip[middle] <= strip ? &rank : &end) = middle;
    }
    return rank;
}

int partition_neighbour(const row_partition *table, int strip, int side, bool torus)
{
    const int beside = side == TOP ? strip - 1 : strip + 1;
    if (torus) return (beside + table->strips) % table->strips;
    return beside < table->strips ? beside : -1;
}

partition_shape partition_survey(const row_partition *table)
{
    partition_shape shape = {.thinnest_strip = INT64_MAX};
    for (int strip = 0; strip < table->strips; strip++) {
        const int64_t rows = range_count(partition_strip(table, strip));
        assert(rows > 0);
        shape.thinnest_strip = min64(shape.thinnest_strip, rows);
        shape.thickest_strip = max64(shape.thickest_strip, rows);
    }
    return shape;
}
