// What the planner expects of a small pattern on a large board.
#pragma once

#include "life/plan/request.h"

// Whether the request's pattern leaves most of so many rows empty. False if there is no pattern.
bool sparse_is_mostly_empty(const board_request *request, int64_t rows);

// Whether it should also leave most of the board empty up to its last generation.
bool sparse_stays_so(const board_request *request);

// Whether it is not worth a bit for every cell that strips could become dense.
bool sparse_needs_only_tiles(const board_request *request);
