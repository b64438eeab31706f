#include "cosim/pool.h"

#include "base/text/number.h"
#include "sync/event.h"

#include <stdlib.h>
#include <string.h>

// Each piece comes after a link to the one before it.
void *pool_take(cosim_pool *pool, size_t count, size_t size, halolife_error *error)
{
    const size_t bytes = (count * size / CACHE_LINES + 2) * CACHE_LINES;
    void **link = aligned_alloc(CACHE_LINES, bytes);
    if (!link) {
        error_set(error, HALOLIFE_FAILED, "no memory for %s more of the scenario",
                  number_of_bytes((double)bytes).text);
        return NULL;
    }
    memset(link, 0, bytes);
    *link = pool->newest;
    pool->newest = link;
    return (char *)link + CACHE_LINES;
}

void pool_free(cosim_pool *pool)
{
    while (pool->newest) {
        void **link = pool->newest;
        pool->newest = *link;
        free(link);
    }
}
