// An event count: a counter that only grows, and that threads wait for by spinning or on a futex.
#pragma once

#include "base/os/cache.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

// Starts zeroed. Every access is sequentially consistent. A sleeper sets its bit in `sleepers` and
// then reads `count`; a raiser sets `count` and then reads `sleepers`. So at least one sees the
// other. A waker adds to `wakes` before FUTEX_WAKE, which pairs with the sleeper's ticket.
typedef struct {
    _Atomic int64_t count;
    _Atomic uint32_t sleepers; // bit n: somebody may sleep until a count that is n modulo 32
    _Atomic uint32_t wakes;    // the futex
    bool shared;               // between processes; set before any use
} sync_event;

// Raises the count, unless it is that high already. A thread that sees the new count also sees all
// that the caller wrote before.
void event_raise(sync_event *event, int64_t count);

// Adds 1, unless the count is INT64_MAX. Several threads may call it at once.
void event_count_up(sync_event *event);

// Polls and yields until the count is reached, or returns false after about that many seconds.
bool event_poll(const sync_event *event, int64_t count, double seconds);

// Returns once the count is reached. Doesn't spin if threads outnumber CPUs.
void event_await(sync_event *event, int64_t count, bool oversubscribed);

static inline int64_t event_count(const sync_event *event)
{
    return atomic_load(&event->count);
}

// To wait for further conditions: call event_prepare_wait, check them all, and then sleep with the
// ticket. A thread that changes a condition calls event_wake, which ends any sleep on an older
// ticket. A sleep may also end spuriously. The deadline is a time of wall_now, or INFINITY.
uint32_t event_prepare_wait(sync_event *event, int64_t count);
void event_sleep(sync_event *event, int64_t count, uint32_t ticket, double deadline);
void event_wake(sync_event *event);

static inline bool event_has_sleepers(const sync_event *event)
{
    return atomic_load(&event->sleepers) != 0;
}
