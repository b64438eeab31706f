// Soups are dealt out and stored in chunks. A chunk has soups of one size: some whole points, or
// some of the seeds of one. The chunks follow from the spec alone, and the largest boards come
// first, so that a job ends with small pieces of work.
#pragma once

#include "ensemble/spec.h"
#include "ensemble/sums.h"

// The chunks of one size. Its points are numbered by their rule, and then their density.
typedef struct {
    int64_t size;                // its place in the list
    int64_t first_chunk, chunks; // among all
    int64_t points, seeds;       // in a chunk, at most
    int64_t parts;               // chunks that a point's seeds take
    int64_t offset;              // of its first record, among all
} size_layout;

typedef struct {
    const ensemble_spec *spec;
    bool keeps_outcomes;   // or else a stored record ends before them
    size_layout *sizes;    // in the order of their chunks
    size_layout **of_size; // in the order of the list
    int64_t chunks;
    double bytes; // of all records; offsets are valid only below 2^63
} chunk_layout;

// False if memory runs out. layout_release is due either way.
bool layout_init(chunk_layout *layout, const ensemble_spec *spec, bool needs_outcomes,
                 halolife_error *error);
void layout_release(chunk_layout *layout);

// What is computed of a chunk is a record: a head, and then these three for each point in turn.
// Places are in bytes.
typedef struct {
    uint64_t checksum; // of the rest, as far as it is stored
    int64_t chunk;
} record_head;

typedef struct {
    int64_t number;
    const size_layout *of;
    int64_t first_point, points, first_seed, seeds;
    int64_t sums_at, samples_at, outcomes_at, bytes;
    int64_t offset, stored_bytes; // records are stored at whole pages, which no two ranks share
} soup_chunk;

soup_chunk layout_chunk(const chunk_layout *layout, int64_t number);

// A point of the whole ensemble, as places in the lists.
typedef struct {
    int64_t rule, size, density;
} point_places;

point_places layout_point(const chunk_layout *layout, int64_t point);
int64_t layout_point_of(const chunk_layout *layout, const soup_chunk *chunk, int64_t index);

// The chunk with that part of a point's seeds, and which of its points that is.
soup_chunk layout_find(const chunk_layout *layout, point_places point, int64_t part,
                       int64_t *index);

// Soups, and their cells as a measure of their work.
typedef struct {
    int64_t soups;
    double cells;
} soup_amount;

soup_amount chunk_amount(const chunk_layout *layout, const soup_chunk *chunk);
soup_amount layout_amount(const chunk_layout *layout); // of all chunks

static inline soup_amount amount_add(soup_amount a, soup_amount b)
{
    return (soup_amount){a.soups + b.soups, a.cells + b.cells};
}

// Adds those of all the points in a record.
void chunk_add_sums(const soup_chunk *chunk, const uint8_t *record, point_sums *sums);
