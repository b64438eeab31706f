// What the public interface adds to the board: defaults and refusals.
#include "tests/support/mpi_suite.h"

#include <criterion/criterion.h>
#include <halolife/life.h>
#include <string.h>

TestSuite(api, .init = start_mpi, .fini = stop_mpi, .timeout = 60);

Test(api, a_blinker_turns_across_the_seam_of_a_torus)
{
    halolife_error error;
    const halolife_board_config config = {.rows = 5, .cols = 5, .torus = true};
    halolife_board *board = halolife_board_create(MPI_COMM_WORLD, &config, &error);
    cr_assert(board);
    uint8_t rows[5] = {0xc8 | 0x07}, turned[5] = {0x80, 0x80, 0, 0, 0x80};
    cr_assert(halolife_board_set_rows(board, 0, 5, rows, &error));
    uint64_t digest = halolife_board_digest(board);
    cr_assert(halolife_board_advance(board, 1, &error));
    cr_assert(halolife_board_get_rows(board, 0, 5, rows, &error));
    cr_assert_arr_eq(rows, turned, sizeof rows);
    cr_assert_eq(halolife_board_population(board), 3);
    cr_assert_neq(halolife_board_digest(board), digest);
    cr_assert(halolife_board_advance(board, 1, &error));
    cr_assert_eq(halolife_board_digest(board), digest);

    cr_assert_not(halolife_board_set_rows(board, 4, 2, rows, &error));
    cr_assert_not(halolife_board_get_rows(board, -1, 1, rows, &error));
    cr_assert_not(halolife_board_get_rows(board, 1, INT64_MAX, rows, &error));
    cr_assert(strstr(error.message, "band"));
    cr_assert_not(halolife_board_advance(board, -1, &error));
    cr_assert_not(halolife_board_advance(board, INT64_MAX, &error));
    halolife_board_destroy(board);
}

Test(api, a_new_board_is_empty_with_b0_too)
{
    // Every cell of the first is born and then dies. Those of the second stay.
    const char *const rules[] = {"B0/S", "AntiLife"};
    for (int stays = 0; stays < 2; stays++) {
        halolife_error error;
        const halolife_board_config config = {3, 5, rules[stays], .torus = true};
        halolife_board *board = halolife_board_create(MPI_COMM_WORLD, &config, &error);
        cr_assert(board);
        for (int generation = 0; generation < 3; generation++) {
            const bool full = generation == 1 || (stays && generation > 0);
            uint8_t rows[3];
            cr_assert(halolife_board_get_rows(board, 0, 3, rows, &error));
            for (int y = 0; y < 3; y++) cr_expect_eq(rows[y], full ? 0xf8 : 0);
            cr_expect_eq(halolife_board_population(board), full ? 15 : 0);
            cr_assert(halolife_board_advance(board, 1, &error));
        }
        halolife_board_destroy(board);
    }
}

Test(api, bad_boards_are_refused_by_cause)
{
    const struct {
        halolife_board_config config;
        const char *cause;
    } cases[] = {
        {{0, 5}, "rows and columns"},
        {{5, -1}, "rows and columns"},
        {{INT64_MIN, INT64_MAX}, "rows and columns"},
        {{INT32_MAX, INT32_MAX}, "PB of memory"},
        {{5, 5, "B03/S23"}, "torus"},
        {{5, 5, .threads = -2}, "threads"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        halolife_error error;
        cr_assert_null(halolife_board_create(MPI_COMM_WORLD, &cases[i].config, &error));
        cr_expect_eq(error.status, HALOLIFE_INVALID);
        cr_expect(strstr(error.message, cases[i].cause), "%s", error.message);
    }
}
