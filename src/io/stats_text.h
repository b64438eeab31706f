// The text of a stats file, and reading it back for a run that is resumed.
#pragma once

#include "io/stats.h"

void stats_print_header(FILE *stream);
void stats_print_row(FILE *stream, stats_row row);

// Where the rows go that the file couldn't take.
void stats_rescue_name(const char *checkpoint, char name[PATH_MAX]);

// The generation of the last row that is due by the start.
static inline int64_t stats_last_due(const stats_plan *plan)
{
    const int64_t start = plan->start.generation;
    return start - (start - plan->origin.generation) % plan->every;
}

// Copies the old rows up to the start, rescued ones included, and tells the generation of the
// first, or -1. Refuses rows that are missing or from another run. `copy` may be NULL.
bool stats_read(const stats_plan *plan, FILE *copy, int64_t *first, halolife_error *error);
