// What a back end that is dense only some of the time needs of backend_dense, beyond backend.h.
// `shared` is what its `open` gave.
#pragma once

#include "life/backend.h"

// The cells that a sweep computes in each row, with margins, for life in these columns.
double dense_row_cells(const void *shared, int64_t first_col, int64_t end_col);

// Edges travel with their margins, so all strips that are alike must renew theirs at the same step.
// The age is the generations since then. The last function gives it after another step.
int64_t dense_margin_age(const life_strip *strip);
void dense_set_margin_age(life_strip *strip, int64_t age);
int64_t dense_age_margins(const void *shared, int64_t age, int64_t generations);

// In place of `settle`, for a strip that was filled between two steps. Its dead rows take up no
// memory until life gets there.
void dense_resume(life_strip *strip, int64_t margin_age);

// Room for an edge in the dense form, for free. NULL if there is none.
uint64_t *dense_allocate_edge(const void *opened);

// Between that form and plain rows. The second overwrites `room`, which is for such an edge.
void dense_edge_from_plain(const void *shared, strip_edge plain, uint64_t *edge);
void dense_edge_to_plain(const void *shared, strip_edge edge, uint64_t *room, uint8_t *plain);
