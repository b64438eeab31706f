#include "life/backends/opencl/shape.h"

#include "base/os/environment.h"

#include <math.h>

enum {
    STAGING_BYTES = 2 << 20,
    DRIVER_BYTES = 400 << 20, // of the host's memory, mostly for its compiler
    LONGEST_CHUNK = 1 << 20,  // whose cells a work item can count in 32 bits
    MOST_ROWS = 1 << 30,      // which the kernels number with an int
    MOST_WAVES = 16,
    SMALL_CIRCUIT = 20, // operations for a word
};

device_shape shape_plan(const backend_spec *spec)
{
    const device_info *device = &spec->device->info;
    const bool cpu = device->kind == DEVICE_CPU;
    const int wrap = spec->torus ? SHAPE_WORDS : 0;
    const int64_t places = spec->cols + 2 * (int64_t)wrap;
    const int64_t items = divide_up(max64(places - SHAPE_WORDS, 1), SHAPE_OWN);
    const int64_t plain_bytes = divide_up(spec->cols, 8);
    return (device_shape){
        .cols = (int)spec->cols,
        .wrap = wrap,
        .items = (int)items,
        .row_bytes = items * SHAPE_WORDS * (int64_t)sizeof(uint32_t),
        .plain_bytes = plain_bytes,
        .edge_bytes = edge_plain_bytes(spec->cols),
        .staging_bytes = max64(STAGING_BYTES, plain_bytes),
        .rim_rows = 6 * spec->depth,
        .group = cpu ? 4 : 128,
        .wave = (int64_t)device->units * (cpu ? 16 : 256),
    };
}

// A generation of a pass takes 16 registers. NVIDIA and AMD give a work item up to 256, and Intel
// half that. On a CPU, depth gains nothing and takes long to compile. A larger circuit needs more
// registers of its own, and less depth to hide the memory. In a deep pass, LLVM also wouldn't
// unroll it, and would keep the rows in memory.
int shape_depth(const device_info *device, double operations)
{
    const int64_t asked = environment_number("HALOLIFE_PASS_DEPTH", 0);
    if (asked >= 1 && asked <= SHAPE_WORDS) return (int)asked;
    const int most = device->kind == DEVICE_CPU || device->vendor == VENDOR_OTHER ? 2 : SHAPE_WORDS;
    int depth = most;
    while (depth > 1 && depth * operations > most * SMALL_CIRCUIT) depth /= 2;
    return depth;
}

// Work items run in waves, and the last takes as long as a full one. More waves fill better, but
// each chunk also computes some rows of those beside it.
int64_t shape_chunk(const device_shape *shape, int64_t rows)
{
    int64_t best = 1, least = INT64_MAX;
    for (int waves = 1; waves <= MOST_WAVES; waves++) {
        const int64_t chunks = max64(1, waves * shape->wave / shape->items);
        const int64_t chunk = divide_up(rows, chunks);
        const int64_t steps = divide_up(divide_up(rows, chunk) * shape->items, shape->wave) *
                              (chunk + 2 * (int64_t)shape->depth);
        if (steps < least) best = chunk, least = steps;
    }
    return min64(best, LONGEST_CHUNK);
}

// Cell updates per second, cautiously. One of NVIDIA's units does up to 200 in a cycle.
static double nominal_rate(const device_info *device)
{
    const double per_cycle = device->kind == DEVICE_CPU        ? 1
                             : device->vendor == VENDOR_NVIDIA ? 100
                             : device->vendor == VENDOR_AMD    ? 40
                                                               : 4;
    return per_cycle * device->units * 1e6 * fmax(device->megahertz, 1000);
}

backend_traits opencl_traits(const backend_spec *spec)
{
    const device_info *device = &spec->device->info;
    const device_shape shape = shape_plan(spec);
    // The circuit isn't known yet, so its cost beside Conway's is a guess.
    const double cost = rule_is_conway(spec->rule) ? 1 : rule_is_life_like(spec->rule) ? 1.3 : 6;
    const double row_bytes = 2 * (double)shape.row_bytes;
    const int64_t rim_bytes =
        2 * shape_field_bytes(&shape, shape.rim_rows) + 4 * spec->depth * shape.edge_bytes;
    const double fixed_bytes =
        (double)(2 * shape_field_bytes(&shape, 0) + 2 * shape_tally_bytes(spec->depth) +
                 shape.staging_bytes + (spec->alone ? 0 : rim_bytes));
    return (backend_traits){
        .row_bytes = device->shares_memory ? row_bytes : 0,
        .strip_bytes = 2 * (double)shape.staging_bytes, // two strips, in a move
        .rank_bytes = DRIVER_BYTES + (device->shares_memory ? fixed_bytes : 0),
        .rows_per_second = nominal_rate(device) / cost / (8 * (double)shape.row_bytes),
        .edge_bytes = spec->depth * shape.edge_bytes,
        .seam_cols = SHAPE_OWN,
        .device = {row_bytes, fixed_bytes,
                   (int64_t)fmin(MOST_ROWS,
                                 device->buffer_bytes / (double)shape.row_bytes - 2 * SHAPE_PAD)},
    };
}
