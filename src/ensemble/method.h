// How boards of one size and rule are computed. No choice changes a result.
#pragma once

#include "life/serial.h"

typedef enum {
    METHOD_SINGLE, // one at a time, on the ordinary back ends
    METHOD_SHARED, // sharing vectors with boards of the same rule, as machine code
    METHOD_MIXED,  // sharing vectors with boards of any Life-like rule
} board_method;

// What one thread has to do.
typedef struct {
    int64_t rows, cols, generations;
    double boards, boards_of_rule; // of that size
    bool life_like;
    bool only_conway; // whose circuit is known
} board_workload;

// The fastest kernel of that name, as in board_request, or NULL if there is none.
const life_kernel *method_find_kernel(const char *name, halolife_error *error);

// The kernel is NULL for a device.
board_method method_choose(const life_kernel *kernel, board_workload work);
