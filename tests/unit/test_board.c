// The engine on one rank against a stepper of this file's own.
#include "base/integer.h"
#include "kernels/kernel.h"
#include "life/band.h"
#include "life/verify/verify.h"
#include "mpi_suite.h"

#include <criterion/criterion.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

TestSuite(board, .init = start_mpi, .fini = stop_mpi, .timeout = 240);

static int64_t pick(unsigned *seed, int64_t low, int64_t high)
{
    return low + rand_r(seed) % (high - low + 1);
}

static int alive_at(const board_request *c, const uint8_t *cells, int64_t y, int64_t x)
{
    if (y >= 0 && y < c->rows && x >= 0 && x < c->cols) return cells[y * c->cols + x];
    return c->torus && cells[(y + c->rows) % c->rows * c->cols + (x + c->cols) % c->cols];
}

// Returns the population.
static int64_t naive_step(const board_request *c, uint8_t *next, const uint8_t *now)
{
    int64_t population = 0;
    for (int64_t y = 0; y < c->rows; y++) {
        int column[3] = {0};
        for (int64_t x = -2; x < c->cols; x++) {
            column[0] = column[1], column[1] = column[2], column[2] = 0;
            for (int dy = -1; dy <= 1; dy++) column[2] += alive_at(c, now, y + dy, x + 1);
            if (x < 0) continue;
            int cell = now[y * c->cols + x], neighbours = column[0] + column[1] + column[2] - cell;
            next[y * c->cols + x] = (cell ? c->rule.survival : c->rule.birth) >> neighbours & 1;
            population += next[y * c->cols + x];
        }
    }
    return population;
}

// Fills a random rectangle, or everything, so that rows and panels are both skipped and swept.
static void sow(life_board *board, uint8_t *cells, unsigned *seed)
{
    const board_facts *facts = board_describe(board);
    const int64_t rows = facts->rows, cols = facts->cols;
    bool all = pick(seed, 0, 1), by_rows = pick(seed, 0, 1);
    int64_t top = all ? 0 : pick(seed, 0, rows - 1), left = all ? 0 : pick(seed, 0, cols - 1);
    int64_t bottom = all ? rows : min64(rows, top + 6),
            right = all ? cols : pick(seed, left + 1, cols);
    uint8_t *plain = malloc(facts->row_bytes);
    for (int64_t y = top; y < bottom; y++) {
        memset(plain, 0xff, facts->row_bytes); // the padding stays set, and must be ignored
        for (int64_t x = 0; x < cols; x++) {
            uint8_t *cell = &cells[y * cols + x];
            bool born = x >= left && x < right && pick(seed, 0, 2) == 0;
            *cell = born || (*cell && !by_rows);
            if (!*cell) plain[x / 8] ^= 0x80 >> x % 8;
            if (born && !by_rows) board_set_cells(board, y, x, 1);
        }
        if (by_rows) board_set_rows(board, y, 1, plain);
    }
    free(plain);
}

static int64_t count_wrong_cells(const life_board *board, const uint8_t *cells)
{
    const board_facts *facts = board_describe(board);
    const int64_t cols = facts->cols;
    uint8_t *plain = malloc(facts->row_bytes);
    int64_t wrong = 0;
    for (int64_t y = 0; y < facts->rows; y++) {
        board_get_rows(board, y, 1, plain);
        for (int64_t x = 0; x < (int64_t)facts->row_bytes * 8; x++)
            wrong += (plain[x / 8] >> (7 - x % 8) & 1) != (x < cols && cells[y * cols + x]);
    }
    free(plain);
    return wrong;
}

static struct {
    strip_backend backend;
    size_t row_bytes;
    atomic_bool touched;
} guard;

// A halo may arrive at its place at any moment of the interior, which must neither read nor write
// there. What it read of this filling would show in the cells.
static void sweep_between_filled_places(life_strip *strip, const strip_step *step)
{
    const size_t size = step->generations * guard.row_bytes;
    uint8_t *places[2];
    for (int side = TOP; side <= BOTTOM; side++)
        if ((places[side] = backend_dense.halo_place(strip, step, side)))
            memset(places[side], 0xa5, size);
    backend_dense.sweep_interior(strip, step);
    for (int side = TOP; side <= BOTTOM; side++) {
        uint8_t *place = places[side];
        if (!place) continue;
        if (place[0] != 0xa5 || memcmp(place, place + 1, size - 1) != 0) guard.touched = true;
        memset(place, 0, size);
    }
}

static void guard_halo_places(life_board *board)
{
    guard.backend = backend_dense;
    guard.backend.sweep_interior = sweep_between_filled_places;
    guard.row_bytes = board->traits.edge_row_bytes;
    for (int i = 0; i < board->worker_count; i++) board->workers[i].strip->backend = &guard.backend;
}

// Several legs, with new cells before some of them and a census in each.
static void check(board_request config, int64_t generations, unsigned seed)
{
    char name[200];
    snprintf(name, sizeof name, "%s %ld x %ld torus %d rule %x/%x threads %d depth %ld seed %u",
             config.kernel, config.rows, config.cols, config.torus, config.rule.birth,
             config.rule.survival, config.threads, config.halo_depth, seed);
    halolife_error error;
    config.crowded = true;
    life_board *board = board_create(MPI_COMM_WORLD, MPI_COMM_WORLD, &config, &error);
    cr_assert(board, "%s: %s", name, error.message);
    guard_halo_places(board);
    const int64_t size = config.rows * config.cols;
    uint8_t *memory = calloc(2, size), *now = memory, *next = memory + size;
    int64_t *census = calloc(generations, sizeof *census), population = 0;

    for (int64_t done = 0; done < generations;) {
        if (done == 0 || pick(&seed, 0, 3) == 0) sow(board, now, &seed);
        board_leg leg = {min64(pick(&seed, 1, generations), generations - done), pick(&seed, 1, 3),
                         pick(&seed, 1, 4), census};
        int how = (int)pick(&seed, 0, 15);
        bool ok =
            how < 2 ? verify_advance(board, &leg, how, &error) : board_advance(board, &leg, &error);
        cr_assert(ok, "%s: %s", name, error.message);
        for (int64_t g = 1, i = 0; g <= leg.generations; g++) {
            population = naive_step(&config, next, now);
            uint8_t *old = now;
            now = next, next = old;
            if (g != leg.census_first + i * leg.census_every) continue;
            if (census[i++] != population) cr_assert_fail("%s: census at %ld", name, done + g);
        }
        done += leg.generations;
        cr_assert_eq(count_wrong_cells(board, now), 0, "%s: cells at %ld", name, done);
    }
    cr_assert_eq(board_population(board), population, "%s", name);
    cr_assert_not(guard.touched, "%s", name);
    board_destroy(board);
    free(memory);
    free(census);
}

static life_rule some_rule(unsigned *seed)
{
    const life_rule named[] = {RULE_CONWAY, RULE_CONWAY, {0x48, 0xc}, {0x1c8, 0x1d8}, {0x2, 0x1ff}};
    int64_t i = pick(seed, 0, 6);
    return i < 5 ? named[i] : (life_rule){pick(seed, 0, 255) << 1, pick(seed, 0, 511)};
}

// The reference kernel is slow, and adds to a long case only its layout, which avx512 has too.
static bool is_worth_checking(const char *kernel, int64_t generations)
{
    const bool adds_nothing =
        strcmp(kernel, "reference") == 0 && generations > 100 && kernel_find("avx512");
    return kernel_find(kernel) && !adds_nothing;
}

static void check_all_kernels(int64_t rows, int64_t cols, int64_t depth, int64_t generations,
                              unsigned seed)
{
    for (int k = 0; k < KERNEL_KINDS; k++)
        for (int torus = 0; torus < 2 && is_worth_checking(kernel_name(k), generations); torus++) {
            board_request config = {rows,
                                    cols,
                                    some_rule(&seed),
                                    torus,
                                    (int)pick(&seed, 1, 4),
                                    .kernel = kernel_name(k),
                                    .halo_depth = depth};
            check(config, generations, seed);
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

static bool report_a_fault(const life_strip *strip, halolife_error *error)
{
    return error_failed(error, "no device for row %d", (int)strip->rows.first);
}

Test(board, a_back_end_that_fails_ends_the_advance)
{
    halolife_error error;
    const board_request request = {
        100, 100, RULE_CONWAY, .threads = 2, .crowded = true, .balance = true};
    life_board *board = board_create(MPI_COMM_WORLD, MPI_COMM_WORLD, &request, &error);
    strip_backend faulty = backend_dense;
    faulty.check = report_a_fault;
    board->workers[1].strip->backend = &faulty;
    const int64_t generations = 100000000; // long enough for the balance to split it into legs
    cr_assert_not(board_advance(board, &(board_leg){generations}, &error));
    cr_assert_str_eq(error.message, "no device for row 50");
    cr_assert_lt(board_generation(board), generations);
    board_destroy(board);
}

Test(board, skipped_panels_are_no_part_of_a_workers_speed)
{
    halolife_error error;
    const board_request request = {100, 60000, RULE_CONWAY, .threads = 1, .kernel = "portable"};
    life_board *board = board_create(MPI_COMM_WORLD, MPI_COMM_WORLD, &request, &error);
    for (int row = 0; row < 100; row += 98) { // a block at each end of the first of 15 panels
        board_set_cells(board, row, 9, 2);
        board_set_cells(board, row + 1, 9, 2);
    }
    cr_assert(board_advance(board, &(board_leg){30}, &error));
    cr_assert_float_eq(board->workers[0].work, 3000, 1e-6);
    cr_assert_float_eq(board->workers[0].computed, 3000.0 / 15, 1e-6);
    board_destroy(board);
}
