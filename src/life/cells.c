// A board's cells going in and out, and the figures that sum them up.
#include "life/band.h"

#include "base/integer.h"
#include "base/ranks.h"
#include "life/digest.h"
#include "life/soup.h"

static life_strip *strip_of(const life_board *board, int64_t row)
{
    int64_t y = row - board->facts.first_row;
    return &board->workers[share_of(board->facts.band_rows, board->worker_count, y)].strip;
}

void board_set_rows(life_board *board, int64_t first, int64_t count, const uint8_t *rows)
{
    for (int64_t row = first; row < first + count; row++, rows += board->facts.row_bytes) {
        life_strip *strip = strip_of(board, row);
        strip_set_row(strip, row - strip->first_row, rows);
    }
}

void board_get_rows(const life_board *board, int64_t first, int64_t count, uint8_t *rows)
{
    for (int64_t row = first; row < first + count; row++, rows += board->facts.row_bytes) {
        const life_strip *strip = strip_of(board, row);
        strip_get_row(strip, row - strip->first_row, rows);
    }
}

void board_set_cells(life_board *board, int64_t row, int64_t col, int64_t count)
{
    life_strip *strip = strip_of(board, row);
    strip_set_cells(strip, row - strip->first_row, col, count);
}

static int team_size(const life_board *board)
{
    return (int)max64(board->worker_count, 1);
}

void board_fill_soup(life_board *board, uint64_t seed, double density)
{
#pragma omp parallel for num_threads(team_size(board)) schedule(static, 1)
    for (int i = 0; i < board->worker_count; i++) {
        band_worker *worker = &board->workers[i];
        for (int64_t row = 0; row < worker->strip.rows; row++) {
            soup_row(worker->plain, seed, density, worker->strip.first_row + row,
                     board->layout.cols);
            strip_set_row(&worker->strip, row, worker->plain);
        }
    }
}

int64_t board_population(const life_board *board)
{
    int64_t alive = 0;
#pragma omp parallel for num_threads(team_size(board)) schedule(static, 1) reduction(+ : alive)
    for (int i = 0; i < board->worker_count; i++)
        alive += strip_population(&board->workers[i].strip);
    ranks_reduce(board->facts.comm, &alive, 1, MPI_INT64_T, MPI_SUM);
    return alive;
}

uint64_t board_digest(const life_board *board)
{
    const board_facts *facts = &board->facts;
    uint64_t sum = 0;
#pragma omp parallel for num_threads(team_size(board)) schedule(static, 1) reduction(+ : sum)
    for (int i = 0; i < board->worker_count; i++) {
        const band_worker *worker = &board->workers[i];
        for (int64_t row = 0; row < worker->strip.rows; row++) {
            strip_get_row(&worker->strip, row, worker->plain);
            sum += digest_row(worker->strip.first_row + row, worker->plain, facts->row_bytes);
        }
    }
    ranks_reduce(facts->comm, &sum, 1, MPI_UINT64_T, MPI_SUM);
    return digest_finish(facts->config.rows, facts->config.cols, sum);
}
