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

bool backend_grow_edge(strip_edge *edge, int64_t bytes)
{
    if (bytes <= edge->room) return true;
    void *grown = realloc(edge->bytes, 2 * bytes);
    if (grown) edge->bytes = grown, edge->room = 2 * bytes;
    return grown;
}

int64_t backend_next_live_row(const life_strip *strip, row_range rows)
{
    if (strip->backend->skips) return strip->backend->skips->next_live_row(strip, rows);
    const row_range live = range_overlap(strip->backend->live_rows(strip), rows);
    return range_count(live) ? live.first : rows.end;
}

byte_range backend_get_stretch(const life_strip *strip, int64_t cols, int64_t row, int64_t from,
                               uint8_t *plain)
{
    const strip_backend *backend = strip->backend;
    if (from >= divide_up(cols, 8)) return (byte_range){0, 0};
    if (backend->skips) return backend->skips->get_stretch(strip, row, from, plain);
    const row_range one = {row, row + 1};
    if (backend_next_live_row(strip, one) > row) return (byte_range){0, 0};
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
