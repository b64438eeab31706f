// A memory pool: allocated piece by piece, and freed all at once. One thread at a time may use it.
// A call that finds no memory returns NULL or false, and fills in `error`.
#pragma once

#include "base/error.h"

#include <stddef.h>

// Starts zeroed. A pool may be moved, also into a piece of its own memory.
typedef struct {
    struct pool_block *newest;
} memory_pool;

// The memory is zeroed, and shares no cache line with other data.
void *pool_take(memory_pool *pool, size_t count, size_t size, halolife_error *error);
#define pool_fill(pool, pointer, count, error)                                                     \
    (((pointer) = pool_take(pool, count, sizeof *(pointer), error)) != NULL)

// A copy with no padding, for many small pieces.
void *pool_copy(memory_pool *pool, const void *data, size_t size, halolife_error *error);

// Makes room for array[count], and may move the array. It must start as NULL, and get one element
// at a time. pool_grow takes the address of the array's pointer.
bool pool_grow(memory_pool *pool, void *array, size_t count, size_t size, halolife_error *error);
#define pool_extend(pool, array, count, error)                                                     \
    pool_grow(pool, &(array), count, sizeof *(array), error)

void pool_free(memory_pool *pool);
