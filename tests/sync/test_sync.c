// Time sync through its public interface, on one rank. tests/sync has the tests on several.
#include "tests/support/mpi_suite.h"

#include <criterion/criterion.h>
#include <halolife/sync.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { VALVE, PUMP, ASSETS, STEP = 10, MAX_DELAY = 50 };

// Callbacks only record what they see: Criterion's assertions belong to the test's own thread.
typedef struct {
    _Atomic int64_t time; // sequentially consistent, as the other asset reads it
    int64_t lead;         // the most that a step has taken it beyond the other
    int initialised, resets;
    // In its step to such a time, an asset posts or awaits `signalled`, fails, or finishes.
    int64_t posts_at, waits_at, fails_at, finishes_at;
} probe;

// Each test has a process of its own.
static probe probes[ASSETS];
static sem_t signalled;
static halolife_sync_asset assets[ASSETS];
static halolife_sync_config config = {.max_delay = MAX_DELAY};
static halolife_sync *clock_sync;
static halolife_error error;

static bool on_initialise(void *context, halolife_error *cause)
{
    (void)cause;
    ((probe *)context)->initialised++;
    return true;
}

static halolife_sync_outcome on_step(void *context, int64_t time, halolife_error *cause)
{
    probe *p = context;
    int64_t lead = time - probes[p == &probes[VALVE] ? PUMP : VALVE].time;
    if (lead > p->lead) p->lead = lead;
    if (time == p->posts_at) sem_post(&signalled);
    if (time == p->waits_at) {
        sem_wait(&signalled);
        usleep(50000); // gives a wrong clock the time to let the other asset run on
    }
    if (time == p->fails_at) {
        snprintf(cause->message, sizeof cause->message, "no fuel");
        return HALOLIFE_SYNC_FAILED;
    }
    p->time = time;
    return time == p->finishes_at ? HALOLIFE_SYNC_FINISHED : HALOLIFE_SYNC_CONTINUE;
}

static bool on_reset(void *context, halolife_error *cause)
{
    (void)cause;
    probe *p = context;
    p->resets++;
    p->time = 0;
    return true;
}

static void set_up(void)
{
    start_mpi();
    sem_init(&signalled, 0, 0);
    for (int i = 0; i < ASSETS; i++)
        assets[i] = (halolife_sync_asset){
            i == PUMP ? "pump" : "valve", STEP, &probes[i], on_initialise, on_step, on_reset};
}

static void tear_down(void)
{
    halolife_sync_destroy(clock_sync);
    stop_mpi();
}

static bool create(void)
{
    clock_sync = halolife_sync_create(MPI_COMM_WORLD, &config, assets, ASSETS, &error);
    return clock_sync != NULL;
}

static bool run(int64_t until)
{
    return halolife_sync_start(clock_sync, until, &error) && halolife_sync_wait(clock_sync, &error);
}

static void expect_error(halolife_status status, const char *words)
{
    cr_expect_eq(error.status, status);
    cr_expect(strstr(error.message, words), "%s", error.message);
}

TestSuite(sync, .init = set_up, .fini = tear_down, .timeout = 120);

Test(sync, an_asset_gets_ahead_by_the_max_delay_and_no_more)
{
    probes[PUMP].waits_at = STEP;
    probes[VALVE].posts_at = MAX_DELAY;
    cr_assert(create() && run(1000), "%s", error.message);
    cr_expect_eq(probes[VALVE].lead, MAX_DELAY);
    cr_expect_leq(probes[PUMP].lead, MAX_DELAY);
}

Test(sync, unlike_steps_keep_the_promise)
{
    assets[VALVE].step = 7;
    assets[PUMP].step = 30;
    cr_assert(create() && run(21000), "%s", error.message);
    for (int i = 0; i < ASSETS; i++) {
        cr_expect_eq(probes[i].time, 21000);
        cr_expect_leq(probes[i].lead, MAX_DELAY);
    }
    halolife_sync_stats stats = halolife_sync_measure(clock_sync);
    cr_expect_eq(stats.steps, 3000 + 700);
    cr_expect_eq(stats.violations, 0);
    cr_expect_leq(stats.lag_max, MAX_DELAY);
}

Test(sync, steps_that_could_deadlock_are_refused_with_a_delay_that_works)
{
    assets[PUMP].step = 47;
    config.max_delay = 55;
    cr_assert_not(create());
    expect_error(HALOLIFE_INVALID, "smallest max delay that works is 56us");
    config.max_delay = 56;
    cr_assert(create() && run(4700), "%s", error.message);
    cr_expect_eq(probes[PUMP].time, 4700);
}

Test(sync, a_stopped_run_goes_on_from_where_it_was)
{
    probes[PUMP].posts_at = 100;
    cr_assert(create() && halolife_sync_start(clock_sync, HALOLIFE_SYNC_MAX_TIME, &error));
    sem_wait(&signalled);
    halolife_sync_stop(clock_sync);
    cr_assert(halolife_sync_wait(clock_sync, &error), "%s", error.message);
    cr_expect_geq(probes[PUMP].time, 100);
    cr_expect_leq(llabs(probes[PUMP].time - probes[VALVE].time), MAX_DELAY);

    int64_t until = probes[PUMP].time + 1000;
    cr_assert(run(until), "%s", error.message);
    cr_expect_eq(halolife_sync_measure(clock_sync).steps, ASSETS * until / STEP);
    cr_expect_eq(probes[PUMP].initialised, 1);
}

Test(sync, a_finished_asset_holds_nobody_and_returns_after_a_reset)
{
    probes[PUMP].finishes_at = 30;
    cr_assert(create());
    for (int round = 1; round <= 2; round++) {
        cr_assert(run(500), "%s", error.message);
        cr_expect(probes[VALVE].time == 500 && probes[PUMP].time == 30);
        cr_expect_eq(halolife_sync_measure(clock_sync).steps, 50 + 3);
        cr_assert(halolife_sync_reset(clock_sync, &error));
        cr_expect(probes[PUMP].initialised == round && probes[PUMP].resets == round);
        cr_expect_eq(halolife_sync_measure(clock_sync).steps, 0);
    }
}

Test(sync, a_failure_names_its_asset_and_needs_a_reset)
{
    probes[PUMP].fails_at = 100;
    cr_assert(create());
    cr_assert_not(run(1000));
    expect_error(HALOLIFE_FAILED, "(pump) failed in its step to 100us: no fuel");
    cr_expect_leq(probes[VALVE].time, 90 + MAX_DELAY);
    cr_assert_not(run(1000));
    expect_error(HALOLIFE_INVALID, "reset first");
    probes[PUMP].fails_at = 0;
    cr_assert(halolife_sync_reset(clock_sync, &error) && run(1000), "%s", error.message);
    cr_expect_eq(probes[PUMP].time, 1000);
}

Test(sync, a_stall_names_its_asset_and_leaves_only_destroy)
{
    config.stall_timeout = 1;
    probes[PUMP].waits_at = 100;
    cr_assert(create());
    cr_assert_not(run(1000));
    expect_error(HALOLIFE_FAILED, "(pump) stalled");
    cr_assert_not(halolife_sync_reset(clock_sync, &error));
    expect_error(HALOLIFE_INVALID, "has stalled");
    cr_expect_not(halolife_sync_destroy(clock_sync));
    clock_sync = NULL;
}

Test(sync, the_callers_thread_can_drive_an_asset)
{
    assets[PUMP] = (halolife_sync_asset){"pump", STEP};
    cr_assert(create() && halolife_sync_start(clock_sync, 300, &error), "%s", error.message);
    for (int64_t time; halolife_sync_advance(clock_sync, PUMP, &time); probes[PUMP].time = time)
        cr_expect_eq(time, probes[PUMP].time + STEP);
    cr_assert(halolife_sync_wait(clock_sync, &error), "%s", error.message);
    cr_expect(probes[PUMP].time == 300 && probes[VALVE].time == 300);
    cr_expect_leq(probes[VALVE].lead, MAX_DELAY);
}
