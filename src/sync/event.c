#include "sync/event.h"

#include "base/os/cpus.h"
#include "base/os/wall.h"

#include <limits.h>
#include <linux/futex.h>
#include <math.h>
#include <sched.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

// The spin outlasts a wake-up, or two threads that once slept would keep each other sleeping.
enum { SPINS = 4096 };

// The bits of the counts after `from`, up to `to`. Sleepers for other counts are left asleep.
static uint32_t bits_between(int64_t from, int64_t to)
{
    if (to - from >= 32) return UINT32_MAX;
    uint64_t run = ((UINT64_C(1) << (to - from)) - 1) << ((from + 1) & 31);
    return (uint32_t)(run | run >> 32);
}

static int scope(const sync_event *event)
{
    return event->shared ? 0 : FUTEX_PRIVATE_FLAG;
}

static void wake(sync_event *event, uint32_t bits)
{
    if (!(atomic_load(&event->sleepers) & bits)) return;
    atomic_fetch_and(&event->sleepers, ~bits);
    atomic_fetch_add(&event->wakes, 1);
    syscall(SYS_futex, &event->wakes, FUTEX_WAKE_BITSET | scope(event), INT_MAX, NULL, NULL, bits);
}

void event_raise(sync_event *event, int64_t count)
{
    int64_t old = event_count(event);
    while (old < count)
        if (atomic_compare_exchange_weak(&event->count, &old, count)) {
            wake(event, bits_between(old, count));
            return;
        }
}

void event_count_up(sync_event *event)
{
    int64_t old = event_count(event);
    while (old < INT64_MAX)
        if (atomic_compare_exchange_weak(&event->count, &old, old + 1)) {
            wake(event, bits_between(old, old + 1));
            return;
        }
}

void event_wake(sync_event *event)
{
    wake(event, UINT32_MAX);
}

uint32_t event_prepare_wait(sync_event *event, int64_t count)
{
    uint32_t ticket = atomic_load(&event->wakes);
    atomic_fetch_or(&event->sleepers, bits_between(count - 1, count));
    return ticket;
}

void event_sleep(sync_event *event, int64_t count, uint32_t ticket, double deadline)
{
    double seconds;
    double fraction = modf(fmin(deadline, 1e15), &seconds);
    struct timespec until = {(time_t)seconds, (long)(fraction * 1e9)};
    const double since = wall_now();
    syscall(SYS_futex, &event->wakes, FUTEX_WAIT_BITSET | scope(event), ticket,
            isinf(deadline) ? NULL : &until, NULL, bits_between(count - 1, count));
    wall_count_sleep(since);
}

bool event_poll(const sync_event *event, int64_t count, double seconds)
{
    // One yield is often enough, and saves reading the time.
    if (event_count(event) < count) sched_yield();
    if (event_count(event) >= count) return true;
    for (const double due = wall_now() + seconds; event_count(event) < count; sched_yield())
        if (wall_now() > due) return false;
    return true;
}

void event_await(sync_event *event, int64_t count, bool oversubscribed)
{
    for (int spin = 0; !oversubscribed && spin < SPINS && event_count(event) < count; spin++)
        cpus_relax();
    while (event_count(event) < count) {
        uint32_t ticket = event_prepare_wait(event, count);
        if (event_count(event) < count) event_sleep(event, count, ticket, INFINITY);
    }
}
