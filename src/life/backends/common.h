// What several back ends share.
#pragma once

#include "life/backend.h"

void *backend_refuse_memory(halolife_error *error); // gives NULL

// A back end's struct of so many bytes, which is zero but for its life_strip. It shares no cache
// line with what other threads write. NULL if memory runs out.
void *backend_new_strip(size_t bytes, const strip_backend *backend, const backend_spec *spec,
                        row_range rows);

// Rows of the board, counted from the strip's first.
static inline row_range backend_own_rows(const life_strip *strip, row_range rows)
{
    return (row_range){rows.first - strip->rows.first, rows.end - strip->rows.first};
}

// The cell updates per second that a slow core reaches.
double backend_cpu_rate(const backend_spec *spec);

// A `circuit` for a back end whose shared struct begins with the spec.
circuit_use backend_cpu_circuit(const void *shared);

// A get_stretch for a back end whose only stretch is the whole row.
byte_range backend_get_whole_row(const life_strip *strip, int64_t row, int64_t from,
                                 uint8_t *plain);

// The profile of work that costs as much as so many dense rows, and lies evenly.
strip_profile backend_even_profile(double rows);

// Moves the live ones of some rows, piece by piece, and gives the old memory back as the new is
// taken up. Returns the rows that have moved: it leaves the rest if `to` fails.
typedef void row_copier(life_strip *to, const life_strip *from, row_range rows, void *context);
row_range backend_transfer(life_strip *to, life_strip *from, row_range rows, row_copier *copy,
                           void *context);
