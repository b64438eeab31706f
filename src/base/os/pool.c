#include "base/os/pool.h"

#include "base/os/cache.h"
#include "base/text/number.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

// Each allocation begins with this header.
typedef struct pool_block {
    alignas(max_align_t) struct pool_block *older;
    struct pool_block *newer;
} pool_block;

// Reallocates a block, or makes a zeroed one for NULL. Returns the memory after its header.
static void *allocate(memory_pool *pool, pool_block *old, size_t bytes, halolife_error *error)
{
    pool_block *block =
        old ? realloc(old, sizeof *block + bytes) : calloc(1, sizeof *block + bytes);
    if (!block) {
        error_set(error, HALOLIFE_FAILED, "no memory for another %s",
                  number_of_bytes((double)bytes).text);
        return NULL;
    }
    if (!old) block->older = pool->newest;
    if (block->older) block->older->newer = block;
    *(block->newer ? &block->newer->older : &pool->newest) = block;
    return block + 1;
}

void *pool_take(memory_pool *pool, size_t count, size_t size, halolife_error *error)
{
    char *piece = allocate(pool, NULL, (count * size / CACHE_LINES + 2) * CACHE_LINES, error);
    return piece ? piece + -(uintptr_t)piece % CACHE_LINES : NULL;
}

void *pool_copy(memory_pool *pool, const void *data, size_t size, halolife_error *error)
{
    void *piece = allocate(pool, NULL, size, error);
    return piece ? memcpy(piece, data, size) : NULL;
}

// The capacity is a power of two, so the count alone tells when the array is full.
bool pool_grow(memory_pool *pool, void *array, size_t count, size_t size, halolife_error *error)
{
    if (count & (count - 1)) return true;
    pool_block *piece;
    memcpy(&piece, array, sizeof(void *));
    piece = allocate(pool, piece ? piece - 1 : NULL, (count ? 2 * count : 1) * size, error);
    if (piece) memcpy(array, &piece, sizeof(void *));
    return piece;
}

void pool_free(memory_pool *pool)
{
    pool_block *block = pool->newest;
    pool->newest = NULL;
    while (block) {
        pool_block *older = block->older;
        free(block);
        block = older;
    }
}
