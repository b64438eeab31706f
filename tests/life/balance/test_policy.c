// The balance's policy, on made-up workers whose speeds the tests control.
#include "life/balance/policy.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>

enum { MOST = 512, DEPTH = 32, COLS = 12800, ROWS_EACH = 6400 };
static const double usual_speed = 3e7; // rows per second

typedef struct {
    int threads[MOST];
    band_peer ranks[MOST];
    double speeds[MOST]; // of each strip, as a share of the usual
    double noise;        // by which they vary from interval to interval
    row_range live;
    int64_t until_return;

    row_partition table, proposal;
    balance_policy *policy;
    int64_t interval;
    double moving_seconds, seconds, all_moving_seconds;
    int moves;
    unsigned seed;
} fake_job;

static fake_job job;

static void describe(int ranks, int threads)
{
    job = (fake_job){.interval = DEPTH, .live = {0, INT64_MAX}, .noise = 0.02};
    for (int i = 0; i < MOST; i++) {
        job.threads[i] = threads;
        job.ranks[i] = (band_peer){usual_speed, INT32_MAX};
        job.speeds[i] = 1;
    }
    cr_assert(partition_create(&job.table, (int64_t)ranks * threads * ROWS_EACH, ranks, job.threads,
                               false));
    cr_assert(partition_copy(&job.proposal, &job.table));
}

static void finish(void)
{
    policy_destroy(job.policy);
    partition_free(&job.table);
    partition_free(&job.proposal);
}

TestSuite(policy, .fini = finish, .timeout = 120);

static int64_t rows_of(int strip)
{
    return range_count(partition_strip(&job.table, strip));
}

static void follow_proposal(void)
{
    for (int i = 0; i < job.table.strips; i++) job.table.first_row[i] = job.proposal.first_row[i];
    cr_assert_eq(job.table.first_row[0], 0);
    cr_assert_geq(partition_survey(&job.table).thinnest_strip, DEPTH);
    job.all_moving_seconds += job.moving_seconds = 0.01;
    job.moves++;
}

static void run_intervals(int intervals, int64_t remaining)
{
    if (!job.policy) job.policy = policy_create(&job.table, job.ranks, DEPTH, COLS);
    for (; intervals > 0; intervals--) {
        policy_strip strips[MOST];
        double seconds = 0;
        for (int i = 0; i < job.table.strips; i++) {
            const row_range live = range_overlap(job.live, partition_strip(&job.table, i));
            const double work = (double)range_count(live) * (double)job.interval;
            const double luck = 1 + job.noise * (2.0 * rand_r(&job.seed) / RAND_MAX - 1);
            strips[i] =
                (policy_strip){work, 1e-6 + work / (usual_speed * job.speeds[i] * luck), live};
            seconds = fmax(seconds, strips[i].seconds);
        }
        job.seconds += seconds;
        const policy_interval interval = {&job.table, strips,           job.interval,      seconds,
                                          remaining,  job.until_return, job.moving_seconds};
        const policy_verdict verdict = policy_decide(job.policy, &interval, &job.proposal);
        job.interval = verdict.interval;
        job.moving_seconds = 0;
        if (verdict.move) follow_proposal();
    }
}

static void run(int intervals)
{
    run_intervals(intervals, 1000000);
}

// The rate as a share of what the workers could do together.
static double efficiency(void)
{
    double slowest = 0, speed = 0, work = 0;
    for (int i = 0; i < job.table.strips; i++) {
        const double live =
            (double)range_count(range_overlap(job.live, partition_strip(&job.table, i)));
        slowest = fmax(slowest, live / job.speeds[i]);
        speed += job.speeds[i];
        work += live;
    }
    return work / speed / slowest;
}

Test(policy, equal_workers_keep_their_rows)
{
    describe(2, 1);
    run(300);
    cr_assert_eq(job.moves, 0);
}

Test(policy, the_unluckiest_of_many_is_no_reason_to_move)
{
    describe(128, 4);
    job.noise = 0.3;
    run(100);
    cr_assert_eq(job.moves, 0);
    cr_assert_gt(job.seconds / 100, 0.3, "the intervals stay short");
}

Test(policy, a_worker_that_slows_down_and_recovers_is_followed_without_swinging)
{
    describe(4, 2);
    run(20);
    const double speeds[] = {0.5, 1, 0.1, 1};
    for (int change = 0; change < 4; change++) {
        job.speeds[5] = speeds[change];
        job.moves = 0;
        run(2);
        cr_assert_gt(efficiency(), 0.94);
        run(50);
        cr_assert_leq(job.moves, 2, "one, and perhaps a correction");
    }
}

// The first interval is a fraction of a millisecond here, as it is on many ranks.
Test(policy, no_interval_is_too_short_to_prove_a_slow_worker)
{
    describe(32, 1);
    job.speeds[5] = 0.5;
    job.interval = 1;
    run(2);
    cr_assert_eq(job.moves, 1);
    cr_assert_lt(job.seconds, 0.015);
}

Test(policy, one_bad_interval_moves_nothing)
{
    describe(2, 1);
    run(20);
    job.speeds[1] = 0.05;
    run(1);
    job.speeds[1] = 1;
    run(20);
    cr_assert_eq(job.moves, 0);
}

Test(policy, speeds_that_keep_swinging_cost_little_in_moves)
{
    describe(2, 1);
    for (int swing = 0; swing < 500; swing++) {
        job.speeds[swing % 2] = 0.5, job.speeds[1 - swing % 2] = 1;
        job.interval = 8 * (int64_t)DEPTH;
        run(1);
        job.interval = 8 * (int64_t)DEPTH;
        run(1);
    }
    cr_assert_gt(job.moves, 4);
    cr_assert_lt(job.all_moving_seconds, 0.035 * job.seconds);
}

Test(policy, an_unlike_kernel_needs_only_one_interval_even_at_a_hundred_to_one)
{
    describe(3, 1);
    job.ranks[1].rows_per_second *= 50;
    job.speeds[1] = 100;
    run(1);
    cr_assert_gt(efficiency(), 0.95);
}

Test(policy, a_hopeless_worker_keeps_a_halo_of_rows)
{
    describe(3, 1);
    job.speeds[0] = 1e-4;
    run(10);
    cr_assert_eq(rows_of(0), DEPTH);
    cr_assert_float_eq((double)rows_of(1) / (double)rows_of(2), 1, 0.05);
}

Test(policy, no_rank_gets_more_rows_than_its_memory_allows)
{
    describe(3, 2);
    job.ranks[0].most_rows = 2 * ROWS_EACH + 100;
    job.speeds[4] = job.speeds[5] = 0.25;
    run(10);
    cr_assert_eq(range_count(partition_band(&job.table, 0)), job.ranks[0].most_rows);
    cr_assert_gt(rows_of(2), 3 * rows_of(4));
}

Test(policy, the_live_rows_are_what_is_shared)
{
    describe(4, 1);
    job.live = (row_range){ROWS_EACH + 1000, ROWS_EACH + 5000};
    run(30);
    cr_assert_gt(efficiency(), 0.9);
    cr_assert_leq(job.moves, 2);
}

Test(policy, an_empty_board_and_the_end_of_a_run_are_left_alone)
{
    describe(2, 1);
    job.speeds[0] = 0.5;
    run_intervals(10, 10);
    job.live = (row_range){0, 0};
    job.interval = DEPTH;
    run(3);
    cr_assert_eq(job.moves, 0);
}

Test(policy, rows_that_must_soon_be_back_move_only_between_threads)
{
    describe(2, 2);
    job.speeds[0] = 0.25;
    job.until_return = 10;
    run(10);
    cr_assert_eq(range_count(partition_band(&job.table, 0)), 2 * (int64_t)ROWS_EACH);
    cr_assert_gt(rows_of(1), 3 * rows_of(0));
    job.until_return = 100000;
    run(3);
    cr_assert_gt(efficiency(), 0.94);
}

// The guess at the device's speed is ten times too low.
Test(policy, a_device_a_hundred_times_as_fast_gets_its_share)
{
    describe(5, 1);
    job.ranks[2] = (band_peer){10 * usual_speed, INT32_MAX, .on_device = true};
    job.speeds[2] = 100;
    run(12);
    cr_assert_gt(efficiency(), 0.97);
    cr_assert_gt(rows_of(0), 200);
    cr_assert_leq(job.moves, 3);
}
