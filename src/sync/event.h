// A count that only grows, and waiting for it: first by spinning, then asleep on a futex.
#pragma once

#include "base/os/cache.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

// Starts zeroed. Every access is sequentially consistent: a sleeper sets its bit and then reads the
// count, a raiser sets the count and then reads the bits, so at least one sees the other.
typedef struct {
    _Atomic int64_t count;
    _Atomic uint32_t sleepers; // bit n: somebody may sleep until a count that is n modulo 32
    _Atomic uint32_t wakes;    // the futex
    bool shared;               // between processes; set before any use
} sync_event;

// Does nothing if the count is there already. What the caller wrote is visible to all who see it.
void event_raise(sync_event *event, int64_t count);

// For several raisers: adds 1, unless the count is at its limit.
void event_count_up(sync_event *event);

// Offers the CPU to others until the count is reached, or for about that long. False if it isn't.
bool event_poll(const sync_event *event, int64_t count, double seconds);

// Returns once the count is reached. Doesn't spin if threads outnumber CPUs.
void event_await(sync_event *event, int64_t count, bool oversubscribed);

static inline int64_t event_count(const sync_event *event)
{
    return atomic_load(&event->count);
}

// To wait for other things besides the count: prepare_wait, check them all, then sleep with the ticket.
// Whoever changes one of them calls event_wake, and a sleep with an older ticket ends at once.
// It may also end for no reason. The deadline is on the scale of wall_now, or INFINITY.
uint32_t event_prepare_wait(sync_event *event, int64_t count);
void event_sleep(sync_event *event, int64_t count, uint32_t ticket, double deadline);
void event_wake(sync_event *event);

static inline bool event_has_sleepers(const sync_event *event)
{
    return atomic_load(&event->sleepers) != 0;
}
