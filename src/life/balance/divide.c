// For a given time, each strip in turn takes as many rows as it can do. Bisection finds the least
// time in which they reach the end.
#include "life/balance/divide.h"

#include <math.h>

enum { BISECTIONS = 48 };

int64_t divide_count_work(work_map *map)
{
    map->live_before[0] = 0;
    for (int strip = 0; strip < map->table->strips; strip++)
        map->live_before[strip + 1] =
            map->live_before[strip] + range_count(map->strips[strip].live);
    return map->live_before[map->table->strips];
}

// Walks down the board; `strip` is the table's that it has got to.
typedef struct {
    const work_map *map;
    int strip;
} work_walk;

static int64_t live_before_row(work_walk *walk, int64_t row)
{
    const work_map *map = walk->map;
    while (walk->strip + 1 < map->table->strips && map->table->first_row[walk->strip + 1] <= row)
        walk->strip++;
    const row_range live = map->strips[walk->strip].live;
    return map->live_before[walk->strip] + range_count(range_overlap(live, (row_range){0, row}));
}

// The last row, up to `most`, that has no more than `live` live rows before it.
static int64_t row_after_live(work_walk walk, int64_t live, int64_t most)
{
    const work_map *map = walk.map;
    for (int strip = walk.strip; strip < map->table->strips && map->table->first_row[strip] < most;
         strip++)
        if (map->live_before[strip + 1] > live)
            return min64(most, map->strips[strip].live.first + live - map->live_before[strip]);
    return most;
}

double divide_seconds(const work_map *map, const row_partition *division, const double *speeds)
{
    work_walk walk = {map};
    double seconds = 0;
    int64_t before = 0;
    for (int strip = 0; strip < division->strips; strip++) {
        const int64_t through = live_before_row(&walk, division->first_row[strip + 1]);
        seconds = fmax(seconds, (double)(through - before) / speeds[strip]);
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
            const int64_t share = (int64_t)fmin(seconds * deal->speeds[strip], (double)end);
            const int64_t live = live_before_row(&walk, row) + share;
            row = max64(row + map->least_rows, row_after_live(walk, live, most));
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
    // The table itself keeps to all limits, so its time is enough.
    const double enough = 2 * divide_seconds(map, map->table, speeds);
    const int ranks = map->table->ranks, together = within_bands ? 1 : ranks;
    for (int rank = 0; rank < ranks; rank += together)
        deal_fastest(&(row_deal){map, speeds, rank, rank + together, division}, enough);
}
