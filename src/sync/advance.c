// An asset's side of the rules: when it may step, and how it waits.
#include "base/integer.h"
#include "base/mpi/wait.h"
#include "base/os/cpus.h"
#include "base/os/wall.h"
#include "sync/state.h"

#include <math.h>
#include <sched.h>

enum { QUICK_STEPS = 256, SPINS_PER_YIELD = 32, MAX_PENALTY = 1024 };
static const double quick_step_seconds = 1e-6;
static const double poll_seconds = 100e-6, turn_seconds = 10e-6;
static const double sleep_cost_seconds = 20e-6, max_credit_seconds = 20e-3;

static bool stopped(const sync_clock *clock)
{
    return event_count(&clock->stopped) != 0;
}

// Passes on what this rank's assets have published: to the core, or towards the other ranks.
static void advance(sync_clock *clock)
{
    const clock_config *config = &clock->config;
    if (clock->ranks == 1) {
        int64_t wanted = clock_core(clock) - (clock_reach(config) - config->core_step);
        int64_t minimum = clock_minimum(clock, wanted);
        if (minimum >= wanted) clock_raise(clock, minimum);
    } else if (!config->supervised) {
        rounds_offer(clock);
    } else if (event_has_sleepers(&clock->progress)) {
        int64_t wanted = atomic_load(&clock->notify_at);
        if (clock_minimum(clock, wanted) >= wanted) event_wake(&clock->progress);
    }
}

// What an asset waits for: a count of the core's ticks, or of some other event.
typedef struct {
    sync_event *event;
    int64_t count;
    lane_state state;
    bool by_transport;
} wait_goal;

static bool wait_is_over(const sync_clock *clock, const wait_goal *goal)
{
    return event_count(goal->event) >= goal->count || stopped(clock);
}

// Helps to end the wait, by moving the core or the samples. True if the wait is over.
static bool try_to_proceed(sync_clock *clock, const wait_goal *goal)
{
    if (goal->event != &clock->ticks) {
        if (goal->by_transport) transport_try(clock->transport);
    } else if (clock->ranks == 1) {
        advance(clock);
    } else if (!clock->config.supervised) {
        while (!wait_is_over(clock, goal) && rounds_try_complete(clock, goal->count)) continue;
    }
    return wait_is_over(clock, goal);
}

// A short wait is cheaper awake: the thread spins, and yields the CPU to the other assets. Each
// poll that times out doubles the number of later waits that go straight to sleep. So slow assets
// cost no CPU, and few time slices are lost to other programs.
static bool poll_briefly(sync_clock *clock, clock_asset *self, const wait_goal *goal, double now)
{
    if (self->sleeps_due > 0) {
        self->sleeps_due--;
        return false;
    }
    const double due = now + poll_seconds + turn_seconds * clock->config.assets;
    bool passed = false, late = false;
    while (!passed && !late) {
        for (int spin = 0; spin < SPINS_PER_YIELD && !clock->config.oversubscribed && !passed;
             spin++) {
            cpus_relax();
            passed = try_to_proceed(clock, goal);
        }
        if (passed) break;
        sched_yield(); // the slowest asset may be on this CPU, even if there are enough
        passed = try_to_proceed(clock, goal);
        now = wall_now();
        late = now > due + self->credit;
    }
    // Short waits earn credit for a long one, as when a hypervisor takes another asset's CPU.
    // Without it, one slow wake-up makes the next wait long too, and all keep sleeping.
    self->credit += now > due ? due - now : sleep_cost_seconds;
    self->credit = self->credit < 0 ? 0 : fmin(self->credit, max_credit_seconds);
    if (late)
        self->sleeps_due = self->penalty = (int)min64(2 * self->penalty + 1, MAX_PENALTY);
    else if (self->penalty > 0)
        self->penalty--;
    return passed;
}

static void set_runnable_since(clock_asset *self, double when)
{
    atomic_store_explicit(&self->runnable_since, when, memory_order_relaxed);
}

void clock_note_work(sync_clock *clock, int asset, bool working)
{
    set_runnable_since(&clock->assets[asset], working ? wall_now() : INFINITY);
}

static void sleep_until(sync_clock *clock, int asset, const wait_goal *goal)
{
    clock_asset *self = &clock->assets[asset];
    const bool other_event = goal->event != &clock->ticks;
    if (other_event) atomic_store(&clock->awaited[asset], goal->event);
    set_runnable_since(self, INFINITY);
    do {
        uint32_t ticket = event_prepare_wait(goal->event, goal->count);
        if (!try_to_proceed(clock, goal)) event_sleep(goal->event, goal->count, ticket, INFINITY);
    } while (!wait_is_over(clock, goal));
    set_runnable_since(self, wall_now());
    if (other_event) atomic_store(&clock->awaited[asset], NULL);
}

static void await(sync_clock *clock, int asset, const wait_goal *goal)
{
    if (try_to_proceed(clock, goal)) return;
    timeline_lane *lane = lanes_at(clock->lanes, asset);
    const double began = wall_now();
    lane_add(lane, LANE_COMPUTING, began);
    if (!poll_briefly(clock, &clock->assets[asset], goal, began)) sleep_until(clock, asset, goal);
    lane_add_until_now(lane, goal->state);
}

bool clock_await(sync_clock *clock, int asset, sync_event *event, int64_t count, bool by_transport,
                 lane_state state)
{
    if (event_count(event) < count)
        await(clock, asset, &(wait_goal){event, count, state, by_transport});
    return event_count(event) >= count;
}

// Each deadline counts from the start of the run, so lateness doesn't add up.
static void await_wall_clock(sync_clock *clock, int asset, int64_t tick)
{
    if (clock_paced_tick(clock) >= tick) return;
    clock_asset *self = &clock->assets[asset];
    timeline_lane *lane = lanes_at(clock->lanes, asset);
    lane_add_until_now(lane, LANE_COMPUTING);
    int64_t ahead = clock->origin + tick * clock->config.core_step - clock->paced_from;
    double due = clock->paced_at + (double)ahead / clock->config.pace;
    set_runnable_since(self, INFINITY);
    while (clock_paced_tick(clock) < tick && !stopped(clock)) {
        uint32_t ticket = event_prepare_wait(&clock->stopped, 1);
        if (!stopped(clock)) event_sleep(&clock->stopped, 1, ticket, due);
    }
    set_runnable_since(self, wall_now());
    lane_add_until_now(lane, LANE_CLOCK_WAIT);
    clock_raise(clock, atomic_load(&clock->known_minimum));
}

static int64_t tick_covering(const sync_clock *clock, int64_t time)
{
    return divide_up(time - clock->origin, clock->config.core_step);
}

bool clock_wait(sync_clock *clock, int asset, int64_t time)
{
    clock_asset *self = &clock->assets[asset];
    if (clock->config.pace > 0) await_wall_clock(clock, asset, tick_covering(clock, time));
    int64_t needed = clock->config.classic ? self->time + 1 : time;
    if (needed > clock_core(clock))
        await(clock, asset,
              &(wait_goal){&clock->ticks, tick_covering(clock, needed), LANE_CLOCK_WAIT});
    return !stopped(clock);
}

// Moving the core takes cache lines from other CPUs, which would dominate a very short step. So an
// asset with such steps usually skips it, and the first asset that has to wait moves the core.
static bool leaves_core_to_others(clock_asset *self)
{
    if (self->quick_steps > 0) {
        self->quick_steps--;
        return true;
    }
    double now = wall_now();
    self->quick = now - self->timed_at < quick_step_seconds * (self->quick ? QUICK_STEPS : 1);
    self->quick_steps = self->quick ? QUICK_STEPS : 0;
    self->timed_at = now;
    return false;
}

static void sample_lag(lag_sums *sums, int64_t lag, int64_t max_delay)
{
    if (sums->steps++ == 0) sums->first = sums->max = lag;
    double offset = (double)(lag - sums->first);
    sums->sum += offset;
    sums->squares += offset * offset;
    sums->max = max64(sums->max, lag);
    sums->violations += lag < 0 || lag > max_delay;
}

void clock_publish(sync_clock *clock, int asset, int64_t time)
{
    clock_asset *self = &clock->assets[asset];
    self->time = time;
    atomic_store(&self->published, time);
    // The classic core always moves at once, or its overshoot could fall between two samples.
    if (clock->ranks > 1 || clock->config.classic || event_has_sleepers(&clock->ticks) ||
        !leaves_core_to_others(self))
        advance(clock);

    int64_t core = clock_core(clock);
    sample_lag(&self->lag, core - time, clock->config.max_delay);
    if (clock->trace && !trace_add(clock->trace, asset, core, time) && clock->config.supervised)
        clock_stop(clock);
}

void clock_leave(sync_clock *clock, int asset)
{
    clock_asset *self = &clock->assets[asset];
    set_runnable_since(self, INFINITY);
    if (!stopped(clock)) {
        atomic_store(&self->published, CLOCK_GONE);
        advance(clock);
    }
    if (atomic_fetch_sub(&clock->running, 1) == 1) event_wake(&clock->progress);
}

void clock_retire(sync_clock *clock, int asset)
{
    clock->assets[asset].retired = true;
    clock_leave(clock, asset);
}
