// The planner on made-up machines. MPI is never started, and the host's CPU doesn't matter.
#include "life/limits.h"
#include "life/plan/plan.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST = 16, AVX512 = 0, AVX2 = 1, PORTABLE = 3 };

typedef struct {
    job_facts job;
    rank_facts of[MOST];
    device_choice devices[MOST];
} machine;

// Like ranks with AVX-512, dealt to the nodes in turn.
static void make_machine(machine *m, int ranks, int threads, int nodes, double node_bytes)
{
    *m = (machine){{ranks, ranks, m->of, .backends = backends_of_build()}};
    const memory_limits limits = {{node_bytes, 0, LIMIT_OF_NODE},
                                  {INFINITY, 0, LIMIT_OF_COMMIT},
                                  {INFINITY, 0, LIMIT_OF_ADDRESSES},
                                  INFINITY,
                                  8 << 20,
                                  1};
    for (int rank = 0; rank < ranks; rank++)
        m->of[rank] =
            (rank_facts){rank,
                         threads,
                         rank % nodes,
                         1,
                         {[AVX512] = {8, 1.5e11F}, [AVX2] = {4, 5e10F}, [PORTABLE] = {2, 2e10F}},
                         .memory = limits};
}

static void give_device(machine *m, int rank, double bytes)
{
    m->devices[rank] =
        (device_choice){{"card", .kind = DEVICE_GPU, .vendor = VENDOR_NVIDIA, .units = 100,
                         .megahertz = 1500, .memory_bytes = bytes, .buffer_bytes = bytes},
                        .sharers = 1,
                        .label = "the card"};
    m->of[rank].threads = 1;
    memset(m->of[rank].kernels, 0, sizeof m->of[rank].kernels);
    m->job.device_of = m->devices;
    m->job.devices++;
}

// It lasts until the next call.
static const board_plan *plan_for(const machine *m, board_request request, int rank)
{
    static const board_plan *plan;
    plan_free(plan);
    halolife_error error;
    plan = plan_make(&request, &m->job, rank, &error);
    cr_assert(plan, "%s", error.message);
    return plan;
}

static int64_t band_rows(const board_plan *plan, int rank)
{
    return range_count(partition_band(&plan->partition, rank));
}

static void assert_misfit(const board_plan *plan, const char *words)
{
    cr_assert(!plan_fits(plan) && strstr(plan->misfit.message, words), "%s", plan->misfit.message);
}

Test(plan, a_usual_soup)
{
    machine m;
    make_machine(&m, 4, 6, 2, 64e9);
    const board_plan *plan = plan_for(&m, (board_request){100000, 100000, RULE_CONWAY}, 3);
    cr_assert(plan_fits(plan));
    cr_assert_str_eq(plan->kernel, "avx512");
    cr_assert_eq(plan->backend, m.job.backends.adaptive);
    cr_assert(plan->halo_depth == 32 && plan->max_delay == INT64_C(64) * 32);
    cr_assert(plan->partition.strips == 24 && band_rows(plan, 3) == 25000);
    cr_assert(plan->rank_bytes > 1e10 / 8 / 4 && plan->rank_bytes < 455e6 * 1.1);
    cr_assert_float_eq(plan->node_bytes, 2 * plan->rank_bytes, 1);

    plan = plan_for(&m, (board_request){100000, 100000, RULE_CONWAY, .every_cell = true}, 0);
    cr_assert(plan->backend == m.job.backends.dense && !plan->skips && !plan->lacks_tiles);
}

Test(plan, a_narrow_board_gets_narrower_vectors_unless_the_rank_has_no_choice)
{
    machine m;
    make_machine(&m, 2, 1, 1, 64e9);
    m.of[1].kernels[AVX2].lanes = m.of[1].kernels[PORTABLE].lanes = 0;
    const board_request request = {20000000, 250, RULE_CONWAY};
    cr_assert_str_eq(plan_for(&m, request, 0)->kernel, "avx2");
    cr_assert_str_eq(plan_for(&m, request, 1)->kernel, "avx512");
}

Test(plan, bands_follow_the_threads_unless_that_does_not_fit_or_the_caller_keeps_them)
{
    machine m;
    make_machine(&m, 2, 2, 2, 64e9);
    m.of[0].threads = 6;
    board_request request = {80000, 80000, RULE_CONWAY, .every_cell = true};
    cr_assert_eq(band_rows(plan_for(&m, request, 0), 0), 60000);
    request.keeps_bands = true;
    cr_assert_eq(band_rows(plan_for(&m, request, 0), 0), 40000);
    request.keeps_bands = false;
    m.of[0].memory.resident.bytes = 550e6;
    const board_plan *plan = plan_for(&m, request, 1);
    cr_assert(plan_fits(plan) && band_rows(plan, 0) == 40000);
    cr_assert_lt(plan->peers[0].most_rows, 60000);
}

Test(plan, the_ranks_of_a_node_share_its_memory)
{
    machine m;
    const board_request request = {100000, 100000, RULE_CONWAY};
    make_machine(&m, 4, 1, 4, 600e6);
    cr_assert(plan_fits(plan_for(&m, request, 0)));
    make_machine(&m, 4, 1, 2, 600e6);
    assert_misfit(plan_for(&m, request, 0), "on one node, and the node has 600 MB");
}

Test(plan, with_less_and_less_memory_a_pattern_gives_up_one_back_end)
{
    machine m;
    board_request request = {50000, 50000, rule_of_counts(0x48, 0xc), .pattern_tiles = 100};
    make_machine(&m, 1, 1, 1, 1e9);
    cr_assert_eq(plan_for(&m, request, 0)->backend, m.job.backends.adaptive);

    m.of[0].memory.mapped.bytes = 500e6; // too little for both back ends' addresses at once
    const board_plan *plan = plan_for(&m, request, 0);
    cr_assert(plan_fits(plan) && plan->backend == m.job.backends.dense && plan->lacks_tiles);
    request.unbounded = true;
    cr_assert(plan_for(&m, request, 0)->sparse_only);

    request.unbounded = false;
    m.of[0].memory.resident.bytes = 100e6;
    plan = plan_for(&m, request, 0);
    cr_assert(plan_fits(plan) && plan->sparse_only && plan->backend == m.job.backends.tiled);
    cr_assert(plan->spec.budget > 40e6 && plan->spec.budget < 76e6);

    request.pattern_tiles = 0;
    assert_misfit(plan_for(&m, request, 0), "a board of 50000 x 50000 needs");
}

Test(plan, empty_space_is_free_on_the_plane_and_up_to_a_limit_elsewhere)
{
    machine m;
    make_machine(&m, 1, 2, 1, 1e9);
    board_request request = {BOARD_MAX_SIDE, BOARD_MAX_SIDE, RULE_CONWAY, .pattern_tiles = 1};
    assert_misfit(plan_for(&m, request, 0), "10^15 cells for each thread");
    request.unbounded = true;
    cr_assert(plan_fits(plan_for(&m, request, 0)));
}

Test(plan, a_device_gets_most_rows_and_must_hold_them)
{
    machine m;
    make_machine(&m, 2, 4, 1, 64e9);
    give_device(&m, 1, 80e9);
    const board_request request = {65536, 65536, RULE_CONWAY};
    const board_plan *plan = plan_for(&m, request, 1);
    cr_assert(plan->on_device && plan->spec.device == &plan->device && plan->halo_depth % 8 == 0);
    cr_assert_gt(band_rows(plan, 1), 10 * band_rows(plan, 0));
    cr_assert_gt(plan->device_bytes, 2.0 * (double)band_rows(plan, 1) * 65536 / 8);

    m.devices[1].info.memory_bytes = 800e6; // so the bands go by the threads
    cr_assert_eq(band_rows(plan_for(&m, request, 0), 1), 65536 / 5);
    m.devices[1].info.memory_bytes = 100e6;
    assert_misfit(plan_for(&m, request, 0), "on the card, which has room for");
    m.job.missing = (halolife_error){HALOLIFE_INVALID, "no driver"};
    assert_misfit(plan_for(&m, request, 0), "no driver");
}

Test(plan, wrong_requests_get_no_plan)
{
    machine m;
    make_machine(&m, 1, 1, 1, 1e9);
    halolife_error error;
    cr_assert_null(plan_make(&(board_request){0, 5, RULE_CONWAY}, &m.job, 0, &error));
    cr_assert(strstr(error.message, "not 0 x 5"));
    const board_request request = {99, 99, RULE_CONWAY, .halo_depth = 9, .max_delay = 8};
    cr_assert_null(plan_make(&request, &m.job, 0, &error));
    cr_assert(strstr(error.message, "the smallest that works is 9"));
}

static int64_t some_size(unsigned *seed, double most)
{
    return (int64_t)pow(most, rand_r(seed) / (double)RAND_MAX);
}

Test(plan, all_ranks_agree_and_a_plan_that_fits_keeps_every_limit)
{
    int fitting = 0, sparse = 0;
    for (unsigned number = 0; number < 3000; number++) {
        unsigned seed = number;
        machine m;
        const int ranks = 1 + rand_r(&seed) % MOST;
        const double node_bytes = 1e8 * (double)some_size(&seed, 1000);
        make_machine(&m, ranks, 1, 1 + rand_r(&seed) % ranks, node_bytes);
        for (int rank = 0; rank < ranks; rank++) {
            m.of[rank].threads = (int)some_size(&seed, 9);
            if (rand_r(&seed) % 4 == 0) m.of[rank].kernels[AVX512].lanes = 0;
            if (rand_r(&seed) % 40 == 0) give_device(&m, rank, 16e9);
        }
        const board_request request = {some_size(&seed, 1e8),
                                       some_size(&seed, 1e8),
                                       RULE_CONWAY,
                                       rand_r(&seed) % 2,
                                       .every_cell = rand_r(&seed) % 4 == 0,
                                       .max_delay = some_size(&seed, 100) - 1,
                                       .pattern_tiles = (double)(some_size(&seed, 50) - 1)};
        const board_plan first = *plan_for(&m, request, 0);
        const int64_t last_band = band_rows(&first, ranks - 1);
        const board_plan *plan = plan_for(&m, request, ranks - 1);
        cr_assert(plan->halo_depth == first.halo_depth && plan->sparse_only == first.sparse_only &&
                      plan->node_bytes == first.node_bytes &&
                      plan_fits(plan) == plan_fits(&first) &&
                      band_rows(plan, ranks - 1) == last_band,
                  "seed %u", number);
        cr_assert(plan->halo_depth >= 1 && plan->halo_depth <= plan->max_delay &&
                      plan->halo_depth <= partition_survey(&plan->partition).thinnest_strip,
                  "seed %u", number);
        cr_assert_eq(partition_band(&plan->partition, ranks - 1).end, request.rows);
        if (!plan_fits(plan)) continue;
        fitting++, sparse += plan->sparse_only;
        cr_assert_leq(plan->node_bytes, node_bytes, "seed %u", number);
        for (int rank = 0; rank < ranks; rank++)
            cr_assert_geq(plan->peers[rank].most_rows, band_rows(plan, rank), "seed %u", number);
    }
    cr_assert(fitting > 1000 && fitting < 2900 && sparse > 100, "%d, %d", fitting, sparse);
}
