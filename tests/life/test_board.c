// The engine on one rank, with the kernels for CPUs.
#include "life/band.h"
#include "tests/support/check_board.h"
#include "tests/support/mpi_suite.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

TestSuite(board, .init = start_mpi, .fini = stop_mpi, .timeout = 240);

static life_rule some_rule(unsigned *seed, bool torus)
{
    const life_rule named[] = {RULE_CONWAY, RULE_CONWAY, rule_of_counts(0x48, 0xc),
                               rule_of_counts(0x1c8, 0x1d8), rule_of_counts(0x2, 0x1ff)};
    int64_t i = pick(seed, 0, 9);
    return i < 5 ? named[i] : pick_rule(seed, torus);
}

// The reference kernel is slow, and adds to a long case only its layout, which avx512 has too.
// Without avx512, the release build checks that layout, and the sanitized one need not.
static bool is_worth_checking(const char *kernel, int64_t generations)
{
    const bool adds_nothing = strcmp(kernel, "reference") == 0 && generations > 100 &&
                              (kernel_find("avx512") || getenv("SANITIZED"));
    return kernel_find(kernel) && !adds_nothing;
}

static void check_all_kernels(int64_t rows, int64_t cols, int64_t depth, int64_t generations,
                              unsigned seed)
{
    for (int k = 0; k < KERNEL_KINDS; k++)
        for (int torus = 0; torus < 2 && is_worth_checking(kernel_name(k), generations); torus++) {
            board_request config = {rows,
                                    cols,
                                    some_rule(&seed, torus),
                                    torus,
                                    (int)pick(&seed, 1, 4),
                                    .kernel = kernel_name(k),
                                    .halo_depth = depth,
                                    .every_cell = pick(&seed, 0, 1)};
            check_board(config, generations, seed);
        }
}

Test(board, awkward_widths_heights_and_depths)
{
    const int widths[] = {1, 2, 3, 7, 63, 64, 65, 127, 128, 129, 511, 512, 513, 1024, 1025};
    const int heights[] = {1, 2, 3, 5, 17, 70}, depths[] = {0, 1, 2, 3, 7, 16, 100};
    unsigned seed = 1;
    for (size_t w = 0; w < sizeof widths / sizeof *widths; w++)
        for (size_t h = 0; h < sizeof heights / sizeof *heights; h++)
            check_all_kernels(heights[h], widths[w], depths[pick(&seed, 0, 6)], 24, rand_r(&seed));
}

// These fill a panel exactly or need several, and run for longer than a margin lasts.
Test(board, panels_and_margins)
{
    const int widths[] = {4032, 4096, 4097, 8192, 8193, 16320, 16384, 16385, 33001};
    for (size_t w = 0; w < sizeof widths / sizeof *widths; w++)
        check_all_kernels(2 + (int)w % 3, widths[w], 0, 140, w);
    check_all_kernels(40, 16500, 9, 20, 1);
}

Test(board, tall_boards_and_deep_halos)
{
    for (unsigned seed = 0; seed < 2; seed++) {
        check_all_kernels(900, 20, 0, 150, seed);
        check_all_kernels(600, 5, 140, 300, seed);
    }
}

// Only at the end of the first epoch, like a strip that a move then replaces.
static bool report_a_fault(const life_strip *strip, halolife_error *error)
{
    static int checks;
    return ++checks != 2 || error_failed(error, "no device for row %d", (int)strip->rows.first);
}

Test(board, a_back_end_that_fails_ends_the_advance_and_the_board_stays_failed)
{
    halolife_error error;
    const board_request request = {
        100, 100, RULE_CONWAY, .threads = 2, .oversubscribed = true, .balance = true};
    life_board *board = make_board(request);
    strip_backend faulty = *board->plan->backend;
    faulty.check = report_a_fault;
    board->workers[1].strip->backend = &faulty;
    const int64_t generations = 100000000; // long enough for the balance to split it into epochs
    cr_assert_not(board_advance(board, &(board_epoch){generations}, &error));
    cr_assert_str_eq(error.message, "no device for row 50");
    cr_assert_lt(board_generation(board), generations);
    cr_assert_eq(halolife_board_population(board), -1);
    cr_assert_not(board_advance(board, &(board_epoch){1}, &error));
    halolife_board_destroy(board);
}

Test(board, skipped_panels_are_no_part_of_a_workers_speed)
{
    halolife_error error;
    const board_request request = {100, 60000, RULE_CONWAY, .threads = 1, .kernel = "portable"};
    life_board *board = make_board(request);
    for (int row = 0; row < 100; row += 98) { // a block at each end of the first of 15 panels
        board_set_cells(board, row, 9, 2);
        board_set_cells(board, row + 1, 9, 2);
    }
    cr_assert(board_advance(board, &(board_epoch){30}, &error));
    cr_assert_float_eq(board->workers[0].work.cost, 3000.0 / 15, 1e-6);
    cr_assert_float_eq(board->workers[0].work.computed, 3000.0 / 15, 1e-6);
    halolife_board_destroy(board);
}

Test(board, like_neighbours_exchange_their_own_kind_of_edge_from_the_second_step_on)
{
    for (int every_cell = 0; every_cell < 2; every_cell++) {
        life_board *board =
            make_board((board_request){2000, 500, RULE_CONWAY, .threads = 2, .kernel = "portable",
                                       .halo_depth = 8, .every_cell = every_cell});
        board_fill_soup(board, 1, 0.5);
        const strip_halos *halos = &board->workers[0].halos;
        halolife_error error;
        cr_assert(board_advance(board, &(board_epoch){8}, &error));
        cr_assert_eq(halos->incoming[BOTTOM]->kind, EDGE_PLAIN);
        cr_assert(board_advance(board, &(board_epoch){8}, &error));
        cr_assert_eq(halos->incoming[BOTTOM]->kind, EDGE_STRIDED + kernel_portable.lanes);
        cr_assert_eq(halos->incoming[TOP]->kind, EDGE_DEAD);
        halolife_board_destroy(board);
    }
}
