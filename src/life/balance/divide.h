// Dividing rows so that workers of known speeds finish together.
#pragma once

#include "life/balance/policy.h"

// Where the work is, and the limits on any division of it.
typedef struct {
    const row_partition *table;
    const policy_strip *strips;    // with the live rows of the table's
    const strip_profile *profiles; // as in policy_interval
    double *work_before;           // room for one more than the strips
    const band_peer *ranks;
    int64_t least_rows; // of a strip
} work_map;

// Fills in `work_before`, which the others need. Returns all work.
double divide_count_work(work_map *map);

// How long a generation would take, given each strip's rows of work per second.
double divide_seconds(const work_map *map, const row_partition *division, const double *speeds);

// The fastest division. With `within_bands`, no row changes its rank.
void divide_rows(const work_map *map, const double *speeds, bool within_bands,
                 row_partition *division);
