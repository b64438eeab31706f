// Memory that is taken piece by piece while a co-simulation is set up, and freed all at once.
#pragma once

#include "base/error.h"

#include <stddef.h>

// Starts zeroed.
typedef struct {
    void *newest;
} cosim_pool;

// Zeroed, and on cache lines of its own. NULL, with an error, if there is none.
void *pool_take(cosim_pool *pool, size_t count, size_t size, halolife_error *error);
#define pool_fill(pool, pointer, count, error)                                                     \
    (((pointer) = pool_take(pool, count, sizeof *(pointer), error)) != NULL)

void pool_free(cosim_pool *pool);
