// How a band and its work are laid out on a device. Calls no OpenCL; field.cl has the layout.
#pragma once

#include "life/backend.h"

enum {
    SHAPE_WORDS = 8, // of an item, and so the most generations in a pass
    SHAPE_OWN = 30 * SHAPE_WORDS,
    SHAPE_PAD = SHAPE_WORDS + 1, // a pass loads one row more than it needs
};

typedef struct {
    int cols, wrap, items;
    int64_t row_bytes;     // on the device
    int64_t plain_bytes;   // of a plain row
    int64_t edge_bytes;    // likewise, in whole words
    int64_t staging_bytes; // of the plain rows that go to or from the device at once
    int64_t rim_rows;      // of the fields in which the edges are advanced
    int depth;             // the generations of a pass
    int group;             // work items
    int64_t wave;          // work items that keep the device busy
} device_shape;

// All but the depth, which waits for the rule's circuit.
device_shape shape_plan(const backend_spec *spec);

// For a circuit of so many operations a word.
int shape_depth(const device_info *device, double operations);

static inline int64_t shape_field_bytes(const device_shape *shape, int64_t rows)
{
    return (rows + 2 * (int64_t)SHAPE_PAD) * shape->row_bytes;
}

// A tally is a buffer for the populations of a step or a pass, or for a survey.
static inline int64_t shape_tally_bytes(int64_t depth)
{
    return max64(depth, SHAPE_WORDS) * (int64_t)sizeof(uint64_t);
}

// The rows that one work item of a pass should take, out of so many.
int64_t shape_chunk(const device_shape *shape, int64_t rows);

backend_traits opencl_traits(const backend_spec *spec);

extern const strip_backend backend_opencl;
