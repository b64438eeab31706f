// A board's cells going in and out, and their population and digest.
#include "life/band.h"

#include "base/integer.h"
#include "base/mpi/ranks.h"
#include "life/digest.h"
#include "life/row_digest.h"
#include "life/soup.h"

#include <assert.h>

static const band_worker *own_worker(const life_board *board, int strip)
{
    const int index = strip - band_strip_number(board, 0);
    assert(index >= 0 && index < board->worker_count);
    return &board->workers[index];
}

static const band_worker *worker_of(const life_board *board, int64_t row)
{
    return own_worker(board, partition_strip_of(&board->partition, row));
}

static life_strip *strip_of(const life_board *board, int64_t row)
{
    return worker_of(board, row)->strip;
}

bool board_is_flipped(const life_board *board)
{
    return plan_is_flipped(board->plan, board->generation);
}

// The rows are true ones, and may be a single one in the worker's own room.
static void store_rows(const life_board *board, const band_worker *worker, row_range rows,
                       const uint8_t *plain)
{
    life_strip *strip = worker->strip;
    if (!board_is_flipped(board)) {
        strip->backend->set_rows(strip, rows, plain);
        return;
    }
    for (int64_t row = rows.first; row < rows.end; row++, plain += board->plan->row_bytes) {
        plain_flip(worker->plain, plain, board->plan->cols);
        strip->backend->set_rows(strip, (row_range){row, row + 1}, worker->plain);
    }
}

void board_set_rows(life_board *board, int64_t first, int64_t count, const uint8_t *rows)
{
    for (row_range rest = {first, first + count}, part; range_count(rest); rest.first = part.end) {
        const band_worker *worker = worker_of(board, rest.first);
        part = range_overlap(rest, worker->strip->rows);
        store_rows(board, worker, part, rows + (part.first - first) * board->plan->row_bytes);
    }
}

void board_get_rows(const life_board *board, int64_t first, int64_t count, uint8_t *rows)
{
    for (row_range rest = {first, first + count}, part; range_count(rest); rest.first = part.end) {
        const life_strip *strip = strip_of(board, rest.first);
        part = range_overlap(rest, strip->rows);
        strip->backend->get_rows(strip, part, rows + (part.first - first) * board->plan->row_bytes);
    }
    if (!board_is_flipped(board)) return;
    for (; count > 0; count--, rows += board->plan->row_bytes)
        plain_flip(rows, rows, board->plan->cols);
}

byte_range board_get_stretch(const life_board *board, int64_t row, int64_t from, uint8_t *plain)
{
    const life_strip *strip = strip_of(board, row);
    return strip->backend->get_stretch(strip, row, from, plain);
}

int64_t board_next_live_row(const life_board *board, int64_t row)
{
    const row_range band = board_band(board);
    while (row < band.end) {
        const life_strip *strip = strip_of(board, row);
        row = backend_next_live_row(strip, (row_range){row, strip->rows.end});
        if (row < strip->rows.end) return row;
    }
    return band.end;
}

int64_t board_read_live(const life_board *board, live_cursor *cursor, live_word *words,
                        int64_t room)
{
    int64_t count = 0;
    while (count < room && range_count(cursor->rows))
        count +=
            live_read(strip_of(board, cursor->rows.first), cursor, words + count, room - count);
    return count;
}

void board_set_cells(life_board *board, int64_t row, int64_t col, int64_t count)
{
    life_strip *strip = strip_of(board, row);
    strip->backend->set_cells(strip, row, col, count);
}

row_range board_live_rows(const life_board *board, int strip)
{
    const life_strip *own = own_worker(board, strip)->strip;
    return own->backend->occupied_rows(own);
}

static int team_size(const life_board *board)
{
    return (int)max64(board->worker_count, 1);
}

void board_fill_soup(life_board *board, uint64_t seed, double density)
{
    const soup_source soup = soup_prepare(seed, density);
#pragma omp parallel for num_threads(team_size(board)) schedule(static, 1)
    for (int i = 0; i < board->worker_count; i++) {
        band_worker *worker = &board->workers[i];
        life_strip *strip = worker->strip;
        for (int64_t row = strip->rows.first; row < strip->rows.end; row++) {
            soup_row(worker->plain, soup, row, board->plan->cols);
            store_rows(board, worker, (row_range){row, row + 1}, worker->plain);
        }
    }
}

void board_clear(life_board *board)
{
    if (board_is_flipped(board)) board_fill_soup(board, 0, 0);
}

int64_t board_count_stored(const life_board *board)
{
    int64_t alive = 0;
#pragma omp parallel for num_threads(team_size(board)) schedule(static, 1) reduction(+ : alive)
    for (int i = 0; i < board->worker_count; i++)
        alive += board->workers[i].strip->backend->count(board->workers[i].strip);
    ranks_reduce(board->comm, &alive, 1, MPI_INT64_T, MPI_SUM);
    return alive;
}

int64_t board_population(const life_board *board)
{
    return plan_population(board->plan, board->generation, board_count_stored(board));
}

static uint64_t digest_stretches(const life_board *board, const life_strip *strip, int64_t row,
                                 uint8_t *plain)
{
    row_digest digest;
    digest_begin(&digest, row, board->plan->cols, board_is_flipped(board), plain);
    for (byte_range got = {0, 0};
         range_count(got = strip->backend->get_stretch(strip, row, got.end, plain));)
        digest_take(&digest, got);
    return digest_end(&digest);
}

uint64_t board_digest(const life_board *board)
{
    const board_plan *plan = board->plan;
    uint64_t sum = 0;
#pragma omp parallel for num_threads(team_size(board)) schedule(static, 1) reduction(+ : sum)
    for (int i = 0; i < board->worker_count; i++) {
        const band_worker *worker = &board->workers[i];
        const life_strip *strip = worker->strip;
        for (int64_t row = strip->rows.first; row < strip->rows.end; row++)
            sum += digest_stretches(board, strip, row, worker->plain);
    }
    ranks_reduce(board_comm(board), &sum, 1, MPI_UINT64_T, MPI_SUM);
    return digest_finish(plan->rows, plan->cols, sum);
}

bool board_check_band(const life_board *board, halolife_error *error)
{
    if (board->failure.status != HALOLIFE_OK) {
        *error = board->failure;
        return false;
    }
    for (int i = 0; i < board->worker_count; i++) {
        const life_strip *strip = board->workers[i].strip;
        if (!strip->backend->check(strip, error)) return false;
        if (board->workers[i].halos.lost)
            return error_failed(error, "the system refused more memory for the live cells");
    }
    return true;
}

bool board_check(const life_board *board, halolife_error *error)
{
    return error_agree(board->comm, board_check_band(board, error), error);
}
