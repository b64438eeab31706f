// The text of a stats file, and reading it back for a run that is resumed.
#pragma once

#include "io/stats.h"

#include <limits.h>

void stats_print_header(FILE *stream);
void stats_print_row(FILE *stream, stats_row row);

// The name of the file beside the checkpoint that gets the latest rows if the stats file fails.
void stats_rescue_name(const char *checkpoint, char name[PATH_MAX]);

// The generation of the last row that is due by the start.
static inline int64_t stats_last_due(const stats_plan *plan)
{
    const int64_t start = plan->start.generation;
    return start - (start - plan->origin.generation) % plan->every;
}

// Copies the old rows up to the start, rescued ones included, and sets `first` to the generation of
// the first, or -1. Refuses rows that are missing or from another run. `copy` may be NULL.
bool stats_read(const stats_plan *plan, FILE *copy, int64_t *first, halolife_error *error);
