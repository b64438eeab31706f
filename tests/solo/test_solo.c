// What only C can ask of a board of one process; tests/python has the rest. MPI is never started.
#include <criterion/criterion.h>
#include <halolife/solo.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

TestSuite(solo, .timeout = 60);

Test(solo, the_soup_reaches_the_known_digest_unless_it_is_stopped)
{
    halolife_error error;
    const halolife_solo_config config = {200, 300, .threads = 3};
    halolife_solo *board = halolife_solo_soup(&config, 7, 0.5, &error);
    cr_assert(board);
    cr_assert(halolife_solo_advance(board, 100, &(int){1}, &error));
    cr_assert_eq(halolife_solo_describe(board).generation, 0);
    cr_assert(halolife_solo_advance(board, 100, NULL, &error));
    uint64_t digest;
    cr_assert(halolife_solo_digest(board, &digest, &error));
    cr_assert_eq(digest, 0xe4eac0caf5070ee6);
    cr_assert_not(halolife_solo_advance(board, -1, NULL, &error));
    cr_assert_not(halolife_solo_advance(board, INT64_MAX, NULL, &error));
    halolife_solo_destroy(board);
}

Test(solo, a_glider_flies_over_the_plane)
{
    char path[] = "/tmp/glider-XXXXXX";
    const int fd = mkstemp(path);
    dprintf(fd, "#CXRLE Pos=10,20\nx = 3, y = 3\nbo$2bo$3o!");
    close(fd);
    halolife_error error;
    halolife_solo *board = halolife_solo_load(path, &(halolife_solo_config){0}, &error);
    unlink(path);
    cr_assert(board);
    cr_assert_null(halolife_solo_warning(board, 0));
    for (int i = 0; i < 10; i++) cr_assert(halolife_solo_advance(board, 40, NULL, &error));
    halolife_solo_range rows, cols;
    cr_assert(halolife_solo_bounding_box(board, &rows, &cols, &error));
    const halolife_solo_facts facts = halolife_solo_describe(board);
    cr_assert(facts.infinite && facts.x + cols.first == 110 && facts.y + rows.first == 120);
    cr_assert(rows.count == 3 && cols.count == 3);
    uint8_t cells[9], glider[9] = {0, 1, 0, 0, 0, 1, 1, 1, 1};
    cr_assert(halolife_solo_get_cells(board, &rows, &cols, cells, &error));
    cr_assert_arr_eq(cells, glider, sizeof cells);
    halolife_solo_destroy(board);
}

Test(solo, a_part_stays_within_its_buffer_and_the_board)
{
    halolife_error error;
    halolife_solo *board = halolife_solo_create(&(halolife_solo_config){4, 200}, &error);
    cr_assert(board);
    const halolife_solo_range rows = {1, 2, 2}, cols = {5, 195, 1};
    uint8_t given[2 * 195], got[sizeof given];
    for (size_t i = 0; i < sizeof given; i++) given[i] = i % 7 < 3;
    cr_assert(halolife_solo_set_cells(board, &rows, &cols, given, &error));
    cr_assert(halolife_solo_get_cells(board, &rows, &cols, got, &error));
    cr_assert_arr_eq(got, given, sizeof got);

    const halolife_solo_range bad[] = {{-1, 1, 1}, {4, 1, 1}, {0, -1, 1},
                                       {0, 1, 0},  {2, 2, 2}, {1, INT64_MAX, INT64_MAX}};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        cr_expect_not(halolife_solo_get_cells(board, &bad[i], &cols, got, &error));
        cr_expect_not(halolife_solo_set_cells(board, &bad[i], &cols, given, &error));
        cr_expect(strstr(error.message, "aren't within the board's 4"), "%s", error.message);
    }
    halolife_solo_destroy(board);
}

Test(solo, bad_boards_are_refused_by_cause)
{
    const struct {
        halolife_solo_config config;
        const char *cause;
    } cases[] = {
        {{0, 5}, "no size"},
        {{INT64_MIN, INT64_MAX}, "rows and columns"},
        {{5, 5, .boundary = "wrap"}, "dead or torus"},
        {{5, 5, .threads = -2}, "threads"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        halolife_error error;
        cr_assert_null(halolife_solo_create(&cases[i].config, &error));
        cr_expect_eq(error.status, HALOLIFE_INVALID);
        cr_expect(strstr(error.message, cases[i].cause), "%s", error.message);
    }
}
