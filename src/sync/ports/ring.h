// The latest samples of one output, on one rank. Sample n is stamped with n steps of its writer.
// One thread at a time adds to a ring. It needn't check for readers, because the clock keeps it
// from getting a whole ring ahead of any of them. docs/internals/clock.md shows why.
#pragma once

#include "sync/event.h"

#include <assert.h>
#include <stdalign.h>
#include <stddef.h>
#include <string.h>

#define RING_CLOSED INT64_MAX // in place of the count, once the writer has finished

typedef struct {
    // The number of samples. Raising it publishes their slots to the readers' ring_count, and
    // raising it to RING_CLOSED also publishes `final`.
    alignas(CACHE_LINES) sync_event added;
    int64_t final;

    alignas(CACHE_LINES) unsigned char *memory;
    int64_t slots, step;
    size_t size;
} sample_ring;

static inline unsigned char *ring_slot(const sample_ring *ring, int64_t sample)
{
    return ring->memory + (size_t)(sample % ring->slots) * ring->size;
}

// How many samples there are so far.
static inline int64_t ring_count(const sample_ring *ring, bool *closed)
{
    const int64_t count = event_count(&ring->added);
    *closed = count == RING_CLOSED;
    return *closed ? ring->final : count;
}

static inline void ring_add(sample_ring *ring, const void *sample)
{
    const int64_t count = event_count(&ring->added);
    assert(count != RING_CLOSED);
    memcpy(ring_slot(ring, count), sample, ring->size);
    event_raise(&ring->added, count + 1);
}

static inline void ring_close(sample_ring *ring)
{
    ring->final = event_count(&ring->added);
    assert(ring->final > 0 && ring->final != RING_CLOSED);
    event_raise(&ring->added, RING_CLOSED);
}

// Between runs.
static inline void ring_empty(sample_ring *ring)
{
    atomic_store(&ring->added.count, 0);
}
