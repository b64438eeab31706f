// The core's side of the rules: how far it may go.
#include "base/integer.h"
#include "base/os/wall.h"
#include "sync/state.h"

#include <math.h>

int64_t clock_core(const sync_clock *clock)
{
    return clock->origin + event_count(&clock->ticks) * clock->config.core_step;
}

// A scan starts at the asset that ended the last one. All failed scans within one core step then
// cost about as much as one full scan.
int64_t clock_minimum(sync_clock *clock, int64_t wanted)
{
    int count = clock->config.assets;
    int first = atomic_load_explicit(&clock->slowest, memory_order_relaxed);
    int64_t minimum = CLOCK_GONE;
    for (int n = 0, i = first; n < count; n++, i = i + 1 < count ? i + 1 : 0) {
        minimum = min64(minimum, atomic_load(&clock->assets[i].published));
        if (minimum >= wanted) continue;
        if (n > 0 && count > 2) atomic_store_explicit(&clock->slowest, i, memory_order_relaxed);
        break;
    }
    return minimum;
}

int64_t clock_reach(const clock_config *config)
{
    return config->max_delay + (config->classic ? config->core_step - 1 : 0);
}

int64_t clock_paced_tick(const sync_clock *clock)
{
    double passed = fmin((wall_now() - clock->paced_at) * clock->config.pace, 0x1p62);
    return (clock->paced_from - clock->origin + (int64_t)passed) / clock->config.core_step;
}

void clock_raise(sync_clock *clock, int64_t minimum)
{
    if (minimum == CLOCK_GONE) return;
    int64_t bound = minimum + min64(clock_reach(&clock->config), INT64_MAX - minimum);
    int64_t tick = (bound - clock->origin) / clock->config.core_step;
    event_raise(&clock->ticks,
                clock->config.pace > 0 ? min64(tick, clock_paced_tick(clock)) : tick);
}

void clock_stop(sync_clock *clock)
{
    event_raise(&clock->stopped, 1);
    event_wake(&clock->ticks);
    event_wake(&clock->progress);
    for (int i = 0; i < clock->config.assets; i++) {
        sync_event *awaited = atomic_load(&clock->awaited[i]);
        if (awaited) event_wake(awaited);
    }
}

void clock_cap_stall_timeout(sync_clock *clock, double seconds)
{
    atomic_store(&clock->stall_timeout, fmin(seconds, clock->config.stall_timeout));
}
