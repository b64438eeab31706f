#include "ensemble/cycle.h"

#include "base/integer.h"

#include <math.h>

enum {
    LEAST_SPAN = 96
}; // for which a saved board is watched; it has many common periods as factors

cycle_limits cycle_make_limits(int64_t generations, int64_t stride)
{
    const int64_t apart =
        max64((int64_t)sqrt((double)generations), divide_up(generations, CYCLE_MAX_MARKS - 1));
    return (cycle_limits){generations, stride, stride * max64(1, divide_up(apart, stride))};
}

static void schedule(cycle_search *search, cycle_phase phase, int64_t due, unsigned wants)
{
    search->phase = phase, search->due = due, search->wants = wants;
}

static int64_t next_mark(const cycle_search *search)
{
    return (search->mark_count + 1) * search->limits->mark_every;
}

static void seek_on(cycle_search *search)
{
    const int64_t last = search->limits->generations, mark = next_mark(search);
    const int64_t due = min64(min64(search->renewal, mark), last);
    schedule(search, CYCLE_SEEK, due,
             (due == mark ? WANTS_HASH : 0) | (due == last ? WANTS_POPULATION : 0));
}

void cycle_begin(cycle_search *search, const cycle_limits *limits, population_tally tally)
{
    search->limits = limits;
    search->tally = tally;
    search->outcome = (soup_outcome){0};
    search->sampled = limits->generations;
    search->saved_at = search->base_at = search->base_span = search->renewal = 0;
    search->mark_count = 0;
    search->low = -1;
    seek_on(search);
}

// Brent's method: the saved board is renewed at ever longer intervals, so it is on the cycle at
// last, and watched for long enough.
static unsigned seek(cycle_search *search, int64_t age, cycle_view view)
{
    if (search->wants & WANTS_HASH) search->marks[search->mark_count++] = view.hash;
    if (search->wants & WANTS_POPULATION) {
        search->outcome.population = view.population;
        schedule(search, age ? CYCLE_PROBE : CYCLE_DONE, age + 1, WANTS_HASH);
        return 0;
    }
    const bool renews = age == search->renewal;
    if (renews) {
        const int64_t stride = search->limits->stride;
        search->base_at = search->saved_at;
        search->base_span = age - search->saved_at;
        search->saved_at = age;
        search->renewal = age + stride * divide_up(max64(LEAST_SPAN, age / 2), stride);
    }
    seek_on(search);
    return !renews ? 0 : age ? DO_KEEP | DO_SAVE : DO_SAVE;
}

// The board is on the cycle, at that age or, after a bisection, just before it.
static void count_cycle(cycle_search *search, int64_t age)
{
    const int64_t lifetime = search->high, period = search->period;
    if (lifetime + period > search->limits->generations) {
        search->phase = CYCLE_DONE;
        return;
    }
    search->outcome = (soup_outcome){(uint32_t)lifetime, (uint32_t)period};
    const int64_t first = lifetime + period * divide_up(max64(0, age - lifetime), period);
    const bool laps = search->tally.samples && search->sampled < search->limits->generations;
    search->lap_end = first + (laps ? period : 1);
    schedule(search, CYCLE_COUNT, first, WANTS_POPULATION);
}

static unsigned count(cycle_search *search, int64_t age, cycle_view view)
{
    const int64_t period = search->period, since = (age - search->high) % period;
    if (since == 0) search->outcome.population = view.population;
    if (search->tally.samples) {
        const int64_t first = search->high + since;
        const int64_t laps = divide_up(max64(0, search->sampled + 1 - first), period);
        tally_add_periodic(search->tally, first + laps * period, period, view.population);
    }
    schedule(search, age + 1 < search->lap_end ? CYCLE_COUNT : CYCLE_DONE, age + 1,
             WANTS_POPULATION);
    return 0;
}

// An age is on the cycle if its board comes again after the period.
static unsigned bisect(cycle_search *search, int64_t age)
{
    if (search->high - search->low <= 1) {
        count_cycle(search, age);
        return 0;
    }
    schedule(search, CYCLE_APPROACH, search->low + (search->high - search->low) / 2, 0);
    return age <= search->due ? 0 : search->base_span ? DO_RESTORE : DO_RELOAD;
}

static unsigned test(cycle_search *search, int64_t age, cycle_view view)
{
    if (view.matches) {
        search->high = search->saved_at;
        return bisect(search, age);
    }
    search->low = search->base_at = search->saved_at;
    search->base_span = search->period;
    return DO_KEEP | bisect(search, age);
}

// The base is not on the cycle if it was watched for so long that it would have been seen again.
static unsigned take_period(cycle_search *search, int64_t age, int64_t period)
{
    const int64_t stride = search->limits->stride;
    search->period = period;
    if (period / gcd64(period, stride) * stride <= search->base_span)
        search->low = max64(search->low, search->base_at);
    else
        search->base_at = search->base_span = 0;
    search->high = min64(search->high, search->limits->generations - period + 1);
    return bisect(search, age);
}

// The saved board has not come again in so many generations.
static unsigned try_next_divisor(cycle_search *search, int64_t tried)
{
    int64_t next = tried + 1;
    while (search->multiple % next) next++;
    if (next == search->multiple) return take_period(search, search->saved_at + tried, next);
    schedule(search, next > search->limits->generations ? CYCLE_DONE : CYCLE_PERIOD,
             search->saved_at + next, WANTS_MATCH);
    return 0;
}

static void find_period(cycle_search *search, int64_t age, int64_t multiple)
{
    search->saved_at = age;
    search->multiple = multiple;
    schedule(search, CYCLE_PERIOD, age + 1, WANTS_MATCH);
}

// If the last generation's board has come before, then one of the next mark_every is a mark's. So
// where no hash agrees, the soup surely hasn't settled. Where one does, the cells decide.
static unsigned probe(cycle_search *search, int64_t age, cycle_view view)
{
    bool known = false;
    for (int i = 0; i < search->mark_count; i++) known |= search->marks[i] == view.hash;
    if (known) {
        search->high = age;
        find_period(search, age, 0);
        return DO_SAVE;
    }
    if (age == next_mark(search)) search->marks[search->mark_count++] = view.hash;
    const bool ends = age == search->limits->generations + search->limits->mark_every;
    schedule(search, ends ? CYCLE_DONE : CYCLE_PROBE, age + 1, WANTS_HASH);
    return 0;
}

void cycle_note_match(cycle_search *search, int64_t age)
{
    search->sampled = age;
    search->high = search->saved_at;
    find_period(search, age, age - search->saved_at);
}

// What is left takes two generations. All boards of a batch do it at the end of a stride, and share
// the passes over the cells.
void cycle_note_repeat(cycle_search *search, int64_t age)
{
    const int64_t stride = search->limits->stride;
    search->sampled = min64(age, search->sampled);
    search->high = age - 2;
    search->low = age - 3;
    schedule(search, CYCLE_SHORT, divide_up(age + 2, stride) * stride - 2, 0);
}

unsigned cycle_visit(cycle_search *search, cycle_view view)
{
    const int64_t age = search->due;
    switch (search->phase) {
    case CYCLE_SEEK: return seek(search, age, view);
    case CYCLE_PROBE: return probe(search, age, view);
    case CYCLE_SHORT: find_period(search, age, 2); return DO_SAVE;
    case CYCLE_PERIOD:
        return view.matches ? take_period(search, age, age - search->saved_at)
                            : try_next_divisor(search, age - search->saved_at);
    case CYCLE_APPROACH:
        search->saved_at = age;
        schedule(search, CYCLE_TEST, age + search->period, WANTS_MATCH);
        return DO_SAVE;
    case CYCLE_TEST: return test(search, age, view);
    case CYCLE_COUNT: return count(search, age, view);
    case CYCLE_DONE: break;
    }
    return 0;
}
