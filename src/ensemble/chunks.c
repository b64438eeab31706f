#include "ensemble/chunks.h"

#include "base/integer.h"

#include <stdlib.h>

// Checkpoints depend on these numbers.
enum {
    USUAL_CELLS = 1 << 20, // in a chunk, unless that takes over USUAL_SOUPS
    USUAL_SOUPS = 1024,
    USUAL_GENERATIONS = 1 << 15, // with more, a chunk has fewer soups, as each may take long
    CELLS_PER_SAMPLE = 16,       // at least, or a record would cost more than its soups
    // Where a size would have more than so many chunks, they grow up to so many times the usual.
    MANY_CHUNKS = 16384,
    MANY_SAMPLED_CHUNKS = 1024,
    GROWTH = 64,
    SAMPLES = 1 << 18, // of a chunk with several points, at most
    PAGE_BYTES = 4096,
    FEW_SOUPS = 10000000, // whose outcomes are stored even if nobody has asked for them
};

static int64_t cells_of(const ensemble_spec *spec, int64_t size)
{
    return spec_size(spec, size).rows * spec_size(spec, size).cols;
}

static int64_t points_of_a_size(const ensemble_spec *spec)
{
    return spec_count(spec, LIST_RULES) * spec_count(spec, LIST_DENSITIES);
}

static int compare_sizes(const void *left, const void *right, void *spec)
{
    const int64_t a = ((const size_layout *)left)->size, b = ((const size_layout *)right)->size;
    const int64_t larger = cells_of(spec, b) - cells_of(spec, a);
    return larger ? (larger > 0) - (larger < 0) : (a > b) - (a < b);
}

// They have under 2^32 cells in all, which keeps their squared populations within 64 bits.
static int64_t soups_in_chunk(const ensemble_spec *spec, int64_t cells)
{
    const int64_t usual = min64(USUAL_SOUPS, USUAL_CELLS / cells);
    const int64_t timely = usual * USUAL_GENERATIONS / max64(USUAL_GENERATIONS, spec->generations);
    const int64_t share = points_of_a_size(spec) * spec_count(spec, LIST_SEEDS) /
                          (spec->stats_every ? MANY_SAMPLED_CHUNKS : MANY_CHUNKS);
    return max64(max64(1, CELLS_PER_SAMPLE * spec_samples(spec) / cells),
                 max64(timely, min64(share, GROWTH * usual)));
}

// A rule that isn't Life-like takes longer to compile than a usual chunk takes to run.
static void divide_size(size_layout *of, const ensemble_spec *spec)
{
    const int64_t seeds = spec_count(spec, LIST_SEEDS), points = points_of_a_size(spec);
    const int64_t soups = soups_in_chunk(spec, cells_of(spec, of->size));
    of->seeds = divide_up(seeds, divide_up(seeds, soups));
    of->parts = divide_up(seeds, of->seeds);
    of->points =
        min64(soups / seeds, spec->other_rules ? spec_count(spec, LIST_DENSITIES) : points);
    of->points = max64(1, min64(of->points, SAMPLES / max64(1, spec_samples(spec))));
    of->chunks = divide_up(points, of->points) * of->parts;
}

static void place_record(soup_chunk *chunk, const chunk_layout *layout)
{
    chunk->sums_at = sizeof(record_head);
    chunk->samples_at = chunk->sums_at + chunk->points * (int64_t)sizeof(point_sums);
    chunk->outcomes_at = chunk->samples_at +
                         chunk->points * spec_samples(layout->spec) * (int64_t)sizeof(sample_sums);
    chunk->bytes =
        chunk->outcomes_at + chunk->points * chunk->seeds * (int64_t)sizeof(soup_outcome);
    chunk->stored_bytes = layout->keeps_outcomes ? chunk->bytes : chunk->outcomes_at;
}

static int64_t record_pitch(const chunk_layout *layout, const size_layout *of)
{
    soup_chunk largest = {.points = of->points, .seeds = of->seeds};
    place_record(&largest, layout);
    return PAGE_BYTES * divide_up(largest.stored_bytes, PAGE_BYTES);
}

bool layout_init(chunk_layout *layout, const ensemble_spec *spec, bool needs_outcomes,
                 halolife_error *error)
{
    const int64_t count = spec_count(spec, LIST_SIZES);
    *layout =
        (chunk_layout){spec, needs_outcomes || spec_soups(spec) <= FEW_SOUPS,
                       calloc(count, sizeof(size_layout)), calloc(count, sizeof(size_layout *))};
    if (!layout->sizes || !layout->of_size) return error_no_memory(error);
    for (int64_t i = 0; i < count; i++) layout->sizes[i].size = i;
    qsort_r(layout->sizes, count, sizeof(size_layout), compare_sizes, (void *)spec);
    uint64_t offset = 0;
    for (size_layout *of = layout->sizes; of < layout->sizes + count; of++) {
        layout->of_size[of->size] = of;
        divide_size(of, spec);
        of->first_chunk = layout->chunks;
        of->offset = (int64_t)offset;
        layout->chunks += of->chunks;
        offset += (uint64_t)of->chunks * record_pitch(layout, of);
        layout->bytes += (double)of->chunks * (double)record_pitch(layout, of);
    }
    return true;
}

void layout_release(chunk_layout *layout)
{
    free(layout->sizes);
    free(layout->of_size);
}

static soup_chunk chunk_of_size(const chunk_layout *layout, const size_layout *of, int64_t index)
{
    soup_chunk chunk = {of->first_chunk + index, of, .first_point = index / of->parts * of->points,
                        .first_seed = index % of->parts * of->seeds};
    chunk.points = min64(of->points, points_of_a_size(layout->spec) - chunk.first_point);
    chunk.seeds = min64(of->seeds, spec_count(layout->spec, LIST_SEEDS) - chunk.first_seed);
    place_record(&chunk, layout);
    chunk.offset = of->offset + index * record_pitch(layout, of);
    return chunk;
}

soup_chunk layout_chunk(const chunk_layout *layout, int64_t number)
{
    const size_layout *of = layout->sizes;
    for (int64_t count = spec_count(layout->spec, LIST_SIZES); count > 1; count -= count / 2)
        if (of[count / 2].first_chunk <= number) of += count / 2;
    return chunk_of_size(layout, of, number - of->first_chunk);
}

point_places layout_point(const chunk_layout *layout, int64_t point)
{
    const int64_t densities = spec_count(layout->spec, LIST_DENSITIES);
    const int64_t sizes = spec_count(layout->spec, LIST_SIZES);
    return (point_places){point / densities / sizes, point / densities % sizes, point % densities};
}

int64_t layout_point_of(const chunk_layout *layout, const soup_chunk *chunk, int64_t index)
{
    const int64_t densities = spec_count(layout->spec, LIST_DENSITIES);
    const int64_t own = chunk->first_point + index, rule = own / densities;
    return (rule * spec_count(layout->spec, LIST_SIZES) + chunk->of->size) * densities +
           own % densities;
}

soup_chunk layout_find(const chunk_layout *layout, point_places point, int64_t part, int64_t *index)
{
    const size_layout *of = layout->of_size[point.size];
    const int64_t own = point.rule * spec_count(layout->spec, LIST_DENSITIES) + point.density;
    *index = own % of->points;
    return chunk_of_size(layout, of, own / of->points * of->parts + part);
}

void chunk_add_sums(const soup_chunk *chunk, const uint8_t *record, point_sums *sums)
{
    for (int64_t point = 0; point < chunk->points; point++)
        sums_add(sums, (const point_sums *)(record + chunk->sums_at) + point);
}

soup_amount chunk_amount(const chunk_layout *layout, const soup_chunk *chunk)
{
    const int64_t soups = chunk->points * chunk->seeds;
    return (soup_amount){soups, (double)(soups * cells_of(layout->spec, chunk->of->size))};
}

soup_amount layout_amount(const chunk_layout *layout)
{
    const ensemble_spec *spec = layout->spec;
    const int64_t sizes = spec_count(spec, LIST_SIZES), of_size = spec_soups(spec) / sizes;
    double cells = 0;
    for (int64_t size = 0; size < sizes; size++) cells += (double)cells_of(spec, size);
    return (soup_amount){spec_soups(spec), cells * (double)of_size};
}
