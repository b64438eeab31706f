// What the back ends have in common.
#include "life/backend.h"

#include <stdlib.h>

void *backend_refuse_memory(halolife_error *error)
{
    error_set(error, HALOLIFE_INVALID, "the system refused the memory for the board");
    return NULL;
}

void *backend_allocate_apart(size_t bytes)
{
    enum { APART = 128 };
    return aligned_alloc(APART, APART * divide_up((int64_t)bytes, APART));
}

byte_range backend_get_stretch(const life_strip *strip, int64_t cols, int64_t row, int64_t from,
                               uint8_t *plain)
{
    const strip_backend *backend = strip->backend;
    if (backend->skips) return backend->skips->get_stretch(strip, row, from, plain);
    const row_range one = {row, row + 1};
    if (from > 0 || !range_count(range_overlap(one, backend->live_rows(strip))))
        return (byte_range){0, 0};
    backend->get_rows(strip, one, plain);
    return (byte_range){0, divide_up(cols, 8)};
}

double backend_cost(const life_strip *strip)
{
    const strip_backend *backend = strip->backend;
    return backend->skips ? backend->skips->cost(strip) : backend->workload(strip);
}

strip_profile backend_profile(const life_strip *strip)
{
    strip_profile profile = {.rebuilding = 1};
    for (int i = 0; i < PROFILE_PARTS; i++)
        profile.parts[i] = (float)(backend_cost(strip) / PROFILE_PARTS);
    if (backend_is_tiled(strip)) strip->backend->skips->shape_profile(strip, &profile);
    return profile;
}
