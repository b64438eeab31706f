// The stats: a CSV file of the population every so many generations. One rank writes it.
//
// A resumed run needs all rows up to its checkpoint. So the rows since the last sync stay in
// memory, and if the file fails, they can be saved beside the checkpoint.
#pragma once

#include "base/error.h"

#include <stdint.h>
#include <stdio.h>

enum { STATS_MOST_AT_ONCE = 1 << 16 };

typedef struct {
    int64_t generation, population; // in a plan, a population that isn't known is -1
} stats_row;

typedef struct {
    const char *path;
    const char *checkpoint; // or NULL
    int64_t every;
    stats_row origin; // where the first run began; rows are `every` generations apart from it
    stats_row start;  // where this run begins
    bool resumed;
} stats_plan;

// Starts zeroed.
typedef struct {
    stats_plan plan;
    FILE *stream;
    int64_t first;       // the generation of the file's first row, or -1 if it began with none
    int64_t next;        // the generation of the row to come
    int64_t whole_bytes; // that have been written without a failure
    int64_t *unsynced;   // the populations of the latest rows, if there is a checkpoint
    int64_t unsynced_count;
    bool failed;
} stats_file;

// Checks the old rows as stats_open does, and changes nothing.
bool stats_check(const stats_plan *plan, halolife_error *error);

// Replaces the file by one with the rows up to the start. A refusal of the old rows changes
// nothing. Call stats_close either way.
bool stats_open(stats_file *stats, const stats_plan *plan, halolife_error *error);
void stats_close(stats_file *stats);

// After a failure, the file ends in a whole row. Then call only stats_salvage and stats_close.
bool stats_append(stats_file *stats, const int64_t *populations, int64_t count,
                  halolife_error *error);
bool stats_sync(stats_file *stats, halolife_error *error);

// Call this after writing a checkpoint that is later than the last row of a failed file. It makes
// sure that a run can resume from there, and adds to the error's message where the rows are.
void stats_salvage(const stats_file *stats, halolife_error *error);
