#include "life/backends/common.h"

#include "base/os/cache.h"

#include <stdlib.h>
#include <string.h>

void *backend_refuse_memory(halolife_error *error)
{
    error_set(error, HALOLIFE_INVALID, BACKEND_REFUSED_MEMORY);
    return NULL;
}

void *backend_new_strip(size_t bytes, const strip_backend *backend, const backend_spec *spec,
                        row_range rows)
{
    life_strip *strip =
        aligned_alloc(CACHE_LINES, CACHE_LINES * divide_up((int64_t)bytes, CACHE_LINES));
    if (!strip) return NULL;
    memset(strip, 0, bytes);
    *strip = (life_strip){
        backend, spec, rows, {spec->torus || rows.first > 0, spec->torus || rows.end < spec->rows}};
    return strip;
}

double backend_cpu_rate(const backend_spec *spec)
{
    const double cost = rule_is_conway(spec->rule) ? 1 : rule_is_life_like(spec->rule) ? 2 : 10;
    return spec->kernel->nominal_rate / cost;
}

circuit_use backend_cpu_circuit(const void *shared)
{
    return program_describe(((const backend_spec *)shared)->program);
}

byte_range backend_get_whole_row(const life_strip *strip, int64_t row, int64_t from, uint8_t *plain)
{
    const row_range one = {row, row + 1};
    const int64_t bytes = divide_up(strip->spec->cols, 8);
    if (from >= bytes || backend_next_live_row(strip, one) > row) return (byte_range){0, 0};
    strip->backend->get_rows(strip, one, plain);
    return (byte_range){0, bytes};
}

strip_profile backend_even_profile(double rows)
{
    strip_profile profile = {.rebuilding = 1};
    for (int i = 0; i < PROFILE_PARTS; i++) profile.parts[i] = (float)(rows / PROFILE_PARTS);
    return profile;
}

row_range backend_transfer(life_strip *to, life_strip *from, row_range rows, row_copier *copy,
                           void *context)
{
    enum { PIECE_BYTES = 2 << 20 }; // for all strips of a rank together
    const backend_spec *spec = to->spec;
    const int64_t piece =
        max64(BACKEND_DROP_ROWS, PIECE_BYTES / spec->strips / edge_plain_bytes(spec->cols));
    rows = from->backend->live_rows(from, rows);
    for (int64_t first = rows.first; first < rows.end; first += piece) {
        const int64_t end = min64(first + piece, rows.end);
        copy(to, from, (row_range){first, end}, context);
        if (!to->backend->check(to, &(halolife_error){HALOLIFE_OK}))
            return (row_range){rows.first, first};
        // With the piece before, for the pages and lines that the two share.
        from->backend->drop_rows(from, (row_range){max64(rows.first, first - piece), end});
    }
    return rows;
}
