// The dense back end: a bit for every cell, advanced by the wavefront of sweep.h. `shared` is what
// its `open` gave.
#pragma once

#include "life/backend.h"

extern const strip_backend backend_dense;

// What a generation now computes, in whole rows.
double dense_workload(const life_strip *strip);

// The cells that a sweep computes in each row, with margins, for life in these columns.
double dense_row_cells(const void *shared, row_range cols);

// Strided edges travel with their margins, so all dense strips renew theirs in the same step. The
// age is the generations since then, and this gives it after another step.
int64_t dense_next_age(const void *shared, int64_t age, int64_t generations);

// For a strip that was filled between two steps, and joins the others at that age. Its dead rows
// take up no memory until life gets there.
void dense_resume(life_strip *strip, int64_t age);
