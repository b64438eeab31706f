// The OpenCL back end on one rank, on the first device. Each rule, and on a dead border each width
// modulo 8, is compiled anew, so most cases keep to Conway's rule and to multiples of 8.
#include "life/backends/opencl/shape.h"
#include "tests/support/check_board.h"
#include "tests/support/mpi_suite.h"

#include <criterion/criterion.h>
#include <stdlib.h>

TestSuite(opencl, .init = start_mpi, .fini = stop_mpi, .timeout = 280);

static board_request on_device(int64_t rows, int64_t cols, bool torus, int64_t depth)
{
    return (board_request){rows,
                           cols,
                           RULE_CONWAY,
                           torus,
                           .threads = 1,
                           .kernel = DEVICE_KERNEL,
                           .device = DEVICE_IN_TURN,
                           .halo_depth = depth};
}

static void check_some_height(int64_t cols, bool torus, life_rule rule, unsigned *seed)
{
    const int heights[] = {1, 2, 3, 5, 9, 17, 33, 70}, depths[] = {0, 1, 2, 3, 7, 8, 9, 16, 100};
    board_request request =
        on_device(heights[pick(seed, 0, 7)], cols, torus, depths[pick(seed, 0, 8)]);
    request.rule = rule;
    check_board(request, 40, rand_r(seed));
}

// The first item ends at place 248, and the others are 240 wide. A torus adds 16 places.
Test(opencl, tori_of_any_width)
{
    const int widths[] = {1, 2, 3, 5, 7, 8, 9, 15, 17, 225, 231, 232, 233, 239, 240, 241, 249, 473};
    unsigned seed = 1;
    check_board(on_device(1, 1, true, 0), 5, seed);
    for (size_t w = 0; w < 2 * sizeof widths / sizeof *widths; w++)
        check_some_height(widths[w / 2], true, RULE_CONWAY, &seed);
}

Test(opencl, a_dead_border_in_each_word_and_each_margin)
{
    const int starts[] = {0, 8, 232, 240, 248, 480, 488};
    unsigned seed = 2;
    check_board(on_device(1, 1, false, 0), 5, seed);
    for (int word = 1; word <= SHAPE_WORDS; word++)
        for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
            check_some_height(starts[i] + word, false, RULE_CONWAY, &seed);
}

static void check_rule(life_rule rule, bool torus, int64_t depth)
{
    board_request request = on_device(60, 504, torus, depth);
    request.rule = rule;
    check_board(request, 14, (unsigned)depth);
}

Test(opencl, a_life_like_rule_and_a_random_one)
{
    unsigned seed = 5;
    rule_table lopsided = {{0}};
    for (int cells = 1; cells < TABLE_CASES; cells++)
        if (pick(&seed, 0, 1)) table_set(&lopsided, cells);
    for (int torus = 0; torus < 2; torus++) {
        check_rule(rule_of_counts(0x0d6, 0x165), torus, 0);
        check_rule(rule_of_table(&lopsided), torus, 0);
    }
}

// A step of an odd depth is followed by one that begins at an odd generation.
Test(opencl, two_tables_that_alternate)
{
    life_rule rule;
    cr_assert(rule_parse("B013/S24H", &rule, &(halolife_error){HALOLIFE_OK}));
    for (int depth = 1; depth <= 5; depth++) check_rule(rule, true, depth);
}

static void check_chunks_and_rims(unsigned seed)
{
    for (int torus = 0; torus < 2; torus++) {
        check_board(on_device(900, 24, torus, 0), 100, seed++);
        check_board(on_device(300, 728, torus, 24), 60, seed++);
        check_board(on_device(500, 8, torus, 140), 300, seed++);
        for (int i = 0; i < 8; i++) check_some_height(256, torus, RULE_CONWAY, &seed);
    }
}

Test(opencl, chunks_and_rims)
{
    check_chunks_and_rims(3);
}

Test(opencl, passes_as_deep_as_on_a_gpu)
{
    setenv("HALOLIFE_PASS_DEPTH", "8", 1);
    check_chunks_and_rims(4);
}

// Only four of these rows fit the staging area, and one is many runs.
Test(opencl, rows_and_runs_that_overflow_the_staging_area)
{
    enum { COLS = 4000000 };
    const board_request request = on_device(11, COLS, false, 0);
    check_board(request, 2, 1);

    life_board *board = make_board(request);
    cr_assert_eq(range_count(board_live_rows(board, 0)), 0);
    board_set_cells(board, 3, 5, COLS - 7);
    for (int col = 0; col < COLS; col += 8) board_set_cells(board, 8, col, 3);
    cr_assert_eq(board_population(board), COLS - 7 + COLS / 8 * 3);
    cr_assert(range_equal(board_live_rows(board, 0), (row_range){3, 9}));
    halolife_board_destroy(board);
}

Test(opencl, a_larger_circuit_gets_a_shallower_pass)
{
    const device_info card = {.kind = DEVICE_GPU, .vendor = VENDOR_AMD};
    const double operations[] = {0, 20, 20.5, 80, 81, 400};
    const int depths[] = {8, 8, 4, 2, 1, 1};
    for (size_t i = 0; i < sizeof depths / sizeof *depths; i++)
        cr_assert_eq(shape_depth(&card, operations[i]), depths[i], "%g", operations[i]);
}

Test(opencl, chunks_fill_whole_waves)
{
    const device_shape hopper = {.items = 274, .depth = 8, .wave = INT64_C(132) * 256};
    for (int64_t rows = 20000; rows < 1000000; rows += 33333) {
        const int64_t items = divide_up(rows, shape_chunk(&hopper, rows)) * hopper.items;
        cr_assert_gt(items * 100, divide_up(items, hopper.wave) * hopper.wave * 98, "%ld", rows);
    }
}
