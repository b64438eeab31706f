// For a given time, each strip in turn takes as many rows as it can do. Bisection finds the least
// time in which they reach the end.
#include "life/balance/divide.h"

#include <math.h>

enum { BISECTIONS = 48 };

// The work in a strip's rows before that one.
static double work_within(const work_map *map, int strip, int64_t row)
{
    const row_range live = map->strips[strip].live;
    const double rows = (double)range_count(range_overlap(live, (row_range){0, row}));
    if (!map->profiles || rows == 0) return rows;
    const double parts = rows * PROFILE_PARTS / (double)range_count(live);
    double work = 0;
    for (int i = 0; i < parts; i++) work += map->profiles[strip].parts[i] * fmin(1, parts - i);
    return work;
}

// The other way round: how many of its live rows have no more than that work.
static int64_t rows_within(const work_map *map, int strip, double work)
{
    if (!map->profiles) return (int64_t)work;
    const float *parts = map->profiles[strip].parts;
    int whole = 0;
    for (; whole < PROFILE_PARTS && parts[whole] <= work; whole++) work -= parts[whole];
    const double through = whole + (whole < PROFILE_PARTS ? work / parts[whole] : 0);
    return (int64_t)(through * (double)range_count(map->strips[strip].live) / PROFILE_PARTS);
}

double divide_count_work(work_map *map)
{
    map->work_before[0] = 0;
    for (int strip = 0; strip < map->table->strips; strip++)
        map->work_before[strip + 1] = map->work_before[strip] + work_within(map, strip, INT64_MAX);
    return map->work_before[map->table->strips];
}

// A cursor that goes down the board. `strip` is the present partition's strip that it is in.
typedef struct {
    const work_map *map;
    int strip;
} work_walk;

static double work_before_row(work_walk *walk, int64_t row)
{
    const work_map *map = walk->map;
    while (walk->strip + 1 < map->table->strips && map->table->first_row[walk->strip + 1] <= row)
        walk->strip++;
    return map->work_before[walk->strip] + work_within(map, walk->strip, row);
}

// The last row, up to `most`, that has no more than that work before it.
static int64_t row_after_work(work_walk walk, double work, int64_t most)
{
    const work_map *map = walk.map;
    for (int strip = walk.strip; strip < map->table->strips && map->table->first_row[strip] < most;
         strip++)
        if (map->work_before[strip + 1] > work)
            return min64(most, map->strips[strip].live.first +
                                   rows_within(map, strip, work - map->work_before[strip]));
    return most;
}

double divide_seconds(const work_map *map, const row_partition *division, const double *speeds)
{
    work_walk walk = {map};
    double seconds = 0;
    double before = 0;
    for (int strip = 0; strip < division->strips; strip++) {
        const double through = work_before_row(&walk, division->first_row[strip + 1]);
        seconds = fmax(seconds, (through - before) / speeds[strip]);
        before = through;
    }
    return seconds;
}

// The rows that the ranks from `first_rank` up to `end_rank` have in the table, dealt anew.
typedef struct {
    const work_map *map;
    const double *speeds;
    int first_rank, end_rank;
    row_partition *division;
} row_deal;

// Whether the strips get through all rows in that time.
static bool deal_within(const row_deal *deal, double seconds)
{
    const work_map *map = deal->map;
    const row_partition *table = map->table;
    const int end_strip = table->first_strip[deal->end_rank];
    const int64_t end = table->first_row[end_strip];
    work_walk walk = {map, table->first_strip[deal->first_rank]};
    int64_t row = table->first_row[walk.strip];
    for (int rank = deal->first_rank; rank < deal->end_rank; rank++) {
        const int last = table->first_strip[rank + 1] - 1;
        const int64_t band_end =
            row + max64(map->ranks[rank].most_rows, range_count(partition_band(table, rank)));
        for (int strip = table->first_strip[rank]; strip <= last; strip++) {
            deal->division->first_row[strip] = row;
            const int64_t most = min64(band_end - (last - strip) * map->least_rows,
                                       end - (end_strip - 1 - strip) * map->least_rows);
            const double work = work_before_row(&walk, row) + seconds * deal->speeds[strip];
            row = max64(row + map->least_rows, row_after_work(walk, work, most));
        }
    }
    return row == end;
}

static void deal_fastest(const row_deal *deal, double enough)
{
    double too_little = 0;
    for (int i = 0; i < BISECTIONS; i++) {
        const double middle = (too_little + enough) / 2;
        *(deal_within(deal, middle) ? &enough : &too_little) = middle;
    }
    deal_within(deal, enough);
}

void divide_rows(const work_map *map, const double *speeds, bool within_bands,
                 row_partition *division)
{
    // The present partition keeps to all limits, so its time bounds the best one.
    const double enough = 2 * divide_seconds(map, map->table, speeds);
    const int ranks = map->table->ranks, together = within_bands ? 1 : ranks;
    for (int rank = 0; rank < ranks; rank += together)
        deal_fastest(&(row_deal){map, speeds, rank, rank + together, division}, enough);
}
