#include "tests/support/check_board.h"

#include "analysis/verify/verify.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int64_t pick(unsigned *seed, int64_t low, int64_t high)
{
    return low + rand_r(seed) % (high - low + 1);
}

life_rule pick_rule(unsigned *seed, bool torus)
{
    const bool b0 = torus && pick(seed, 0, 1);
    if (pick(seed, 0, 2) == 0) {
        const unsigned birth = pick(seed, 0, 255) << 1 | b0;
        return rule_of_counts(birth, pick(seed, 0, 511));
    }
    unsigned own_seed = pick(seed, 0, getenv("HALOLIFE_SLOW") ? RAND_MAX : 3);
    int seen = 0;
    while (__builtin_popcount(seen) < 5) seen |= 1 << pick(&own_seed, 0, 8);
    rule_table table = {{b0}};
    for (int cells = 1; cells < TABLE_CASES; cells++)
        if (cells & ~seen ? table_get(&table, cells & seen) : pick(&own_seed, 0, 1))
            table_set(&table, cells);
    return rule_of_table(&table);
}

// A copy of the cells with those beyond the border around them. The caller frees it.
static uint8_t *padded_copy(const board_request *c, const uint8_t *cells)
{
    uint8_t *padded = malloc((c->rows + 2) * (c->cols + 2));
    for (int64_t y = -1; y <= c->rows; y++) {
        uint8_t *row = padded + (y + 1) * (c->cols + 2) + 1;
        memcpy(row, cells + (y + c->rows) % c->rows * c->cols, c->cols);
        if (!c->torus && (y < 0 || y == c->rows)) memset(row, 0, c->cols);
        row[-1] = c->torus && row[c->cols - 1];
        row[c->cols] = c->torus && row[0];
    }
    return padded;
}

// Of the true cells, also with B0. Returns the population.
static int64_t naive_step(const board_request *c, uint8_t *next, const uint8_t *now)
{
    const int64_t pitch = c->cols + 2;
    uint8_t *padded = padded_copy(c, now), outcomes[TABLE_CASES];
    for (int cells = 0; cells < TABLE_CASES; cells++)
        outcomes[cells] = table_get(&c->rule.table, cells);
    int64_t population = 0;
    for (int64_t y = 0; y < c->rows; y++) {
        const uint8_t *above = padded + y * pitch, *row = above + pitch, *below = row + pitch;
        unsigned cells = 0; // the neighbourhood, which slides to the right
        for (int64_t x = 0; x < pitch; x++) {
            cells = (cells << 1 & 0666) | above[x] << 6 | row[x] << 3 | below[x];
            if (x >= 2) population += *next++ = outcomes[cells];
        }
    }
    free(padded);
    return population;
}

// Fills a random rectangle, or everything, so that rows and panels are both skipped and swept.
static void sow(life_board *board, uint8_t *cells, unsigned *seed)
{
    const board_plan *plan = board_get_plan(board);
    const int64_t rows = plan->rows, cols = plan->cols;
    bool all = pick(seed, 0, 1), by_rows = pick(seed, 0, 1) || board_is_flipped(board);
    int64_t top = all ? 0 : pick(seed, 0, rows - 1), left = all ? 0 : pick(seed, 0, cols - 1);
    int64_t bottom = all ? rows : min64(rows, top + 6),
            right = all ? cols : pick(seed, left + 1, cols);
    uint8_t *plain = malloc(plan->row_bytes);
    for (int64_t y = top; y < bottom; y++) {
        memset(plain, 0xff, plan->row_bytes); // the padding stays set, and must be ignored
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
    const board_plan *plan = board_get_plan(board);
    const int64_t cols = plan->cols;
    uint8_t *plain = malloc(plan->row_bytes);
    int64_t wrong = 0;
    for (int64_t y = 0; y < plan->rows; y++) {
        board_get_rows(board, y, 1, plain);
        for (int64_t x = 0; x < (int64_t)plan->row_bytes * 8; x++)
            wrong += (plain[x / 8] >> (7 - x % 8) & 1) != (x < cols && cells[y * cols + x]);
    }
    free(plain);
    return wrong;
}

life_board *make_board(board_request request)
{
    halolife_error error;
    request.oversubscribed = true;
    const board_plan *plan = board_make_plan(MPI_COMM_WORLD, MPI_COMM_WORLD, &request, &error);
    life_board *board = plan ? board_create(MPI_COMM_WORLD, MPI_COMM_WORLD, plan, &error) : NULL;
    cr_assert(board, "%s", error.message);
    return board;
}

void check_board(board_request config, int64_t generations, unsigned seed)
{
    char name[300], rule[RULE_NAME_SIZE];
    rule_name(config.rule, rule);
    snprintf(name, sizeof name, "%s %ld x %ld torus %d rule %s threads %d depth %ld seed %u",
             config.kernel, config.rows, config.cols, config.torus, rule, config.threads,
             config.halo_depth, seed);
    halolife_error error;
    life_board *board = make_board(config);
    board_clear(board);
    const int64_t size = config.rows * config.cols;
    uint8_t *memory = calloc(2, size), *now = memory, *next = memory + size;
    int64_t *populations = calloc(generations, sizeof *populations), population = 0;

    for (int64_t done = 0; done < generations;) {
        if (done == 0 || pick(&seed, 0, 3) == 0) sow(board, now, &seed);
        board_epoch epoch = {min64(pick(&seed, 1, generations), generations - done),
                             pick(&seed, 1, 3), pick(&seed, 1, 4), populations};
        int how = (int)pick(&seed, 0, 15);
        verify_scope scope = {.most_alive = how ? INT64_MAX : -1};
        bool ok = how < 2 ? verify_advance(board, &epoch, &scope, &error)
                          : board_advance(board, &epoch, &error);
        cr_assert(ok, "%s: %s", name, error.message);
        for (int64_t g = 1, i = 0; g <= epoch.generations; g++) {
            population = naive_step(&config, next, now);
            uint8_t *old = now;
            now = next, next = old;
            if (g != epoch.first_count + i * epoch.count_every) continue;
            if (populations[i++] != population)
                cr_assert_fail("%s: populations at %ld", name, done + g);
        }
        done += epoch.generations;
        cr_assert_eq(count_wrong_cells(board, now), 0, "%s: cells at %ld", name, done);
    }
    cr_assert_eq(board_population(board), population, "%s", name);
    cr_assert(board_check(board, &error), "%s: %s", name, error.message);
    halolife_board_destroy(board);
    free(memory);
    free(populations);
}
