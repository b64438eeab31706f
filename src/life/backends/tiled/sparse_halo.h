// The edges of a tiled strip. To a strip that is alike they go in brief: only the tile columns that
// have life, or only those that were computed since the last edge. A settled edge is one word.
//
// A brief is a word with its flags and its number of columns. Each column is then a word with its
// number and whether it stirs, and its rows from top to bottom as they lie in a window.
#pragma once

#include "life/backends/tiled/strip.h"

// Room for a brief of so many rows.
int64_t brief_bytes(int64_t rows, int64_t cols);

// Fills in the edge at a side. With `leaving`, the strip may be dense by its next step, and so
// asks for a halo that relies on nothing before it.
void brief_export(tiled_strip *strip, int side, int64_t count, bool leaving, strip_edge *edge);

// Makes the ghost rows at a side those of a halo of so many rows: a brief, plain rows, or none.
void brief_import(tiled_strip *strip, int side, int64_t count, strip_edge halo);

// The next edges rely on nothing before them.
void brief_start_anew(tiled_strip *strip);

// For a dense strip: the brief as so many plain rows. False if all are dead; it then writes
// nothing.
bool brief_to_plain(strip_edge halo, int64_t rows, int64_t cols, uint8_t *plain);
