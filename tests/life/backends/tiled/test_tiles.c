// Tiles on one rank, with strips that change their form at random. Most boards are nearly at rest,
// since it is a sleeping tile that can miss something.
#include "life/backends/tiled/memo.h"
#include "life/backends/tiled/tiled.h"
#include "life/band.h"
#include "tests/support/check_board.h"
#include "tests/support/mpi_suite.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

TestSuite(tiles, .init = start_mpi, .fini = stop_mpi, .timeout = 400);

static const char *const glider = ".o./..o/ooo", *const blinker = "ooo", *const block = "oo/oo";
static const char *const pulsar_seed = ".o./ooo/o.o/ooo/.o."; // period 3 from generation 20 or so
static const char *const spaceship = ".o..o/o..../o...o/oooo.";

// Turned one of eight ways, and wrapped round the board.
static void draw(life_board *board, const char *shape, int64_t top, int64_t left, int turn)
{
    const board_plan *plan = board_get_plan(board);
    for (int64_t y = 0, x = 0; *shape; shape++, x++) {
        if (*shape == '/') y++, x = -1;
        if (*shape != 'o') continue;
        const int64_t down = (turn & 4 ? x : y) * (turn & 1 ? -1 : 1);
        const int64_t across = (turn & 4 ? y : x) * (turn & 2 ? -1 : 1);
        board_set_cells(board, (top + down + 8 * plan->rows) % plan->rows,
                        (left + across + 8 * plan->cols) % plan->cols, 1);
    }
}

static void advance(life_board *board, board_epoch epoch)
{
    halolife_error error;
    cr_assert(board_advance(board, &epoch, &error), "%s", error.message);
}

static void scatter(life_board *board, unsigned seed)
{
    const char *const shapes[] = {glider,       glider, spaceship,   blinker,
                                  block,        block,  pulsar_seed, "oo../o.../...o/..oo",
                                  ".oo/oo./.o."};
    const board_plan *plan = board_get_plan(board);
    for (int64_t count = pick(&seed, 1, 2 + plan->rows * plan->cols / 6000); count > 0; count--)
        draw(board, shapes[pick(&seed, 0, 8)], pick(&seed, 0, plan->rows - 1),
             pick(&seed, 0, plan->cols - 1), (int)pick(&seed, 0, 7));
}

// The wavefront is the judge here, and test_board.c is its own.
static void compare_with_every_cell(board_request request, unsigned seed)
{
    enum { LONGEST_EPOCH = 400 };
    const unsigned name = seed;
    life_board *boards[] = {make_board(request),
                            make_board((board_request){request.rows, request.cols, request.rule,
                                                       request.torus, 1, .every_cell = true})};
    const int64_t counts_from = pick(&seed, 0, 8);
    for (int epoch = 0; epoch < 6; epoch++) {
        const unsigned shapes = epoch == 0 || pick(&seed, 0, 4) == 0 ? rand_r(&seed) : 0;
        board_epoch plan = {pick(&seed, 1, pick(&seed, 0, 2) ? LONGEST_EPOCH : 9),
                            pick(&seed, 1, 5), pick(&seed, 0, 1) ? 1 : pick(&seed, 2, 70)};
        int64_t populations[2][LONGEST_EPOCH] = {0};
        for (int i = 0; i < 2; i++) {
            if (shapes) scatter(boards[i], shapes);
            plan.populations = epoch >= counts_from ? populations[i] : NULL;
            advance(boards[i], plan);
        }
        cr_assert_eq(board_digest(boards[0]), board_digest(boards[1]), "seed %u epoch %d", name,
                     epoch);
        cr_assert_eq(board_population(boards[0]), board_population(boards[1]), "seed %u", name);
        cr_assert(memcmp(populations[0], populations[1], sizeof populations[0]) == 0,
                  "seed %u epoch %d", name, epoch);
    }
    for (int i = 0; i < 2; i++) halolife_board_destroy(boards[i]);
}

static void stay_tiled_for(const char *steps)
{
    steps ? setenv("TILED_STEPS", steps, true) : unsetenv("TILED_STEPS");
}

static const char *some_kernel(unsigned *seed)
{
    const char *name = kernel_name((int)pick(seed, 0, KERNEL_KINDS - 2));
    return kernel_find(name) ? name : NULL;
}

Test(tiles, ships_and_oscillators_cross_every_seam)
{
    // Around a margin, a tile and a group of them; and a torus whose last tile is within a margin.
    const int widths[] = {8, 9, 47, 48, 49, 55, 56, 96, 100, 103, 200, 1536, 1539, 1600};
    const int depths[] = {0, 0, 0, 1, 2, 3, 7, 8, 9, 16, 50};
    const life_rule rules[] = {RULE_CONWAY, rule_of_counts(0x48, 0xc), rule_of_counts(0x8, 0x10c)};
    for (unsigned number = 0; number < (getenv("HALOLIFE_SLOW") ? 6000 : 500); number++) {
        unsigned seed = number;
        stay_tiled_for((const char *[]){NULL, NULL, "3", "20"}[pick(&seed, 0, 3)]);
        compare_with_every_cell((board_request){pick(&seed, 1, pick(&seed, 0, 3) ? 300 : 20),
                                                widths[pick(&seed, 0, 13)],
                                                rules[pick(&seed, 0, 3) ? 0 : pick(&seed, 1, 2)],
                                                pick(&seed, 0, 2), (int)pick(&seed, 1, 3),
                                                .kernel = some_kernel(&seed),
                                                .halo_depth = depths[pick(&seed, 0, 10)],
                                                .pattern_tiles = (double)pick(&seed, 0, 1)},
                                number);
    }
}

// Under these, small patterns settle or move as ships, so tiles sleep and wake.
Test(tiles, tiles_sleep_under_alternating_and_lopsided_rules)
{
    const char *const names[] = {"B013468/S023", "B017/S01", "B026/S1", "B2/S34H", "MAPAAD//w"};
    for (unsigned number = 0; number < (getenv("HALOLIFE_SLOW") ? 1000 : 40); number++) {
        unsigned seed = number;
        life_rule rule;
        cr_assert(rule_parse(names[number % 5], &rule, &(halolife_error){HALOLIFE_OK}));
        stay_tiled_for((const char *[]){NULL, NULL, "3", "20"}[pick(&seed, 0, 3)]);
        compare_with_every_cell(
            (board_request){pick(&seed, 1, 300), pick(&seed, 8, 300), rule, true,
                            (int)pick(&seed, 1, 3), .kernel = some_kernel(&seed),
                            .halo_depth = pick(&seed, 0, 12), .pattern_tiles = 1},
            number);
    }
}

Test(tiles, panels_keep_their_margins_through_changes_of_form)
{
    stay_tiled_for("3");
    for (unsigned seed = 0; seed < 8; seed++)
        compare_with_every_cell(
            (board_request){60, 17000 + seed, RULE_CONWAY, seed % 2, 3, .halo_depth = 5 + seed},
            seed);
}

Test(tiles, soups_of_any_rule_against_the_definition)
{
    for (unsigned number = 0; number < 120; number++) {
        unsigned seed = number;
        stay_tiled_for(number % 2 ? "2" : NULL);
        const bool torus = pick(&seed, 0, 1);
        const life_rule rule = pick_rule(&seed, torus);
        check_board((board_request){pick(&seed, 1, 110), pick(&seed, 1, 150), rule, torus,
                                    (int)pick(&seed, 1, 4),
                                    .kernel = number % 10 ? some_kernel(&seed) : "reference",
                                    .halo_depth = pick(&seed, 0, 12), .pattern_tiles = 1},
                    30, seed);
    }
}

static double computed_rows(const life_board *board)
{
    double rows = 0;
    for (int i = 0; i < board->worker_count; i++) rows += board->workers[i].work.computed;
    return rows;
}

Test(tiles, what_has_settled_is_not_computed_and_its_halo_is_one_word)
{
    stay_tiled_for(NULL);
    life_board *board = make_board(
        (board_request){480, 960, RULE_CONWAY, true, 3, .halo_depth = 16, .pattern_tiles = 1});
    for (int64_t row = 0; row < 480; row += 8)
        for (int64_t col = 0; col < 960; col += 8)
            draw(board, col % 3 ? blinker : block, row, col, 0);
    int64_t populations[1600];
    advance(board, (board_epoch){16, 1, 1, populations});
    // An epoch begins with whole halos, which wake the tiles beside them once.
    const double before = computed_rows(board);
    advance(board, (board_epoch){16, 1, 1, populations});
    const double one_step = computed_rows(board) - before;
    advance(board, (board_epoch){1600, 1, 1, populations});
    cr_assert_float_eq(computed_rows(board), before + 2 * one_step, 1e-6);
    cr_assert_eq(populations[1598], (int64_t)60 * (80 * 3 + 40 * 4));
    for (int side = TOP; side <= BOTTOM; side++)
        cr_assert_eq(board->workers[1].halos.incoming[side]->count, 1);
    halolife_board_destroy(board);
}

// With one entry, every window takes the place of the one before.
Test(tiles, a_memo_recalls_only_the_same_window_in_the_same_kind_of_pass)
{
    halolife_error error;
    const life_kernel *kernel = &kernel_portable;
    kernel_program *program = program_create(kernel, NULL, rule_of_counts(0x0d3, 0x0b6), &error);
    const kernel_routine *routine = program_for_tiles(program, &error);
    tile_memo memo;
    memo_init(&memo, 1200);
    cr_assert_eq(memo.size, 1);
    unsigned seed = 1;
    int recalled = 0;
    tile_window window = {0};
    tile_pass pass = {8};
    const tile_limits limits = {{0, 30}, UINT64_MAX, {0, 30}, TILE_OWN_COLS};
    for (int i = 0; i < 600; i++) {
        switch (pick(&seed, 0, 11)) {
        case 0: window.rows[pick(&seed, 0, 63)] ^= UINT64_C(1) << pick(&seed, 0, 63); break;
        case 1: pass.generations = (int)pick(&seed, 2, 8); break;
        case 2: pass.from++; break;
        }
        pass.limits = i % 13 ? NULL : &limits;
        pass.count_at = i % 17 ? 0 : 2, pass.counts[1] = -1;
        tile_pass own = pass;
        tile_cells got = {0}, wanted = {0};
        const unsigned outcome = memo_advance(&memo, kernel, routine, &got, &window, &pass);
        recalled += (outcome & MEMO_RECALLED) != 0;
        cr_assert_eq(outcome & ~MEMO_RECALLED, kernel->advance(routine, &wanted, &window, &own));
        cr_assert_arr_eq(&got, &wanted, sizeof got);
        cr_assert_eq(pass.counts[1], own.counts[1]);
    }
    cr_assert(recalled > 200 && recalled < 500, "%d", recalled);
    memo_free(&memo);
    program_destroy(program);
}

static const strip_edge *const *no_halos(void *context)
{
    (void)context;
    return NULL;
}

Test(tiles, a_glider_leaves_no_memory_behind_and_a_budget_holds)
{
    backend_spec spec = {
        1000000, 1000000, RULE_CONWAY, .depth = 32, .kernel = &kernel_portable, .budget = 8000};
    halolife_error error;
    spec.program = program_create(spec.kernel, NULL, spec.rule, &error);
    void *shared = backend_tiled.open(&spec, &error);
    life_strip *strip = backend_tiled.create(shared, (row_range){0, spec.rows}, NULL);
    const int cells[][3] = {{0, 1, 1}, {1, 2, 1}, {2, 0, 3}};
    for (int i = 0; i < 3; i++)
        backend_tiled.set_cells(strip, cells[i][0], cells[i][1], cells[i][2]);
    int64_t populations[32];
    memset(populations, 0xff, sizeof populations);
    for (int step = 0; step < 1000; step++)
        backend_tiled.sweep_interior(strip,
                                     &(strip_step){32, populations, .await_halos = no_halos});
    cr_assert(backend_tiled.check(strip, &error));
    cr_assert_eq(backend_tiled.count(strip), 5);
    const row_range live = backend_live_rows(strip);
    cr_assert(live.first <= 8000 && live.end >= 8003 &&
              range_count(live) <= INT64_C(2) * TILE_SIDE);

    backend_tiled.set_cells(strip, 0, 0, 5000);
    cr_assert_not(backend_tiled.check(strip, &error));
    cr_assert(strstr(error.message, "have outgrown the 8"), "%s", error.message);
    backend_tiled.destroy(strip);
    backend_tiled.close(shared);
    program_destroy(spec.program);
}
