// Input signals from a CSV file: a column of times, and a column for each signal.
#pragma once

#include "base/os/pool.h"

#include <stdint.h>

typedef struct {
    char *name;        // without a unit
    char *heading;     // as in the file, trimmed; may equal the name
    char *unit;        // as in "speed [km/h]", "speed[km/h]" or "speed (km/h)", or NULL
    char *fault;       // a message about its first cell that is no value, or NULL
    bool has_booleans; // some cell is true or false, stored as 1 and 0
    double least, most;
    int64_t least_line, most_line;
    int64_t fraction_line; // the first with a cell that isn't whole, or 0
} table_column;

typedef struct {
    const char *path;
    table_column *columns; // after the time, so columns[i] is the file's column i + 2
    int column_count;
    int64_t row_count;
    double first_time, last_time; // in seconds
    uint64_t fingerprint;         // of the names, units and numbers, for ranks to compare
    double *cells;                // if kept: for each row, its time and then its values
    memory_pool pool;             // holds the columns
} signal_table;

// table_free must follow either way. Without `keep`, memory doesn't grow with the rows.
bool table_read(signal_table *table, const char *path, bool keep, halolife_error *error);
void table_free(signal_table *table);

// The last row at or before the time, or 0. Searches on from `row`, as times only grow.
int64_t table_seek(const signal_table *table, int64_t row, double time);

// Linear towards the next row unless `hold`, and never outside the two rows' values. It is exactly
// the row's value at or before its time, between equal values, and after the last row.
double table_value(const signal_table *table, int64_t row, int column, double time, bool hold);
