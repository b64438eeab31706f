// Making a board: bands, strips, and the links between them.
#include "life/band.h"

#include "base/integer.h"
#include "base/placement.h"
#include "base/ranks.h"
#include "life/plan.h"

#include <stdlib.h>
#include <string.h>

const board_facts *board_describe(const life_board *board)
{
    return &board->facts;
}

int64_t board_band_start(const life_board *board, int rank)
{
    return share_start(board->facts.config.rows, board->facts.ranks, rank);
}

static void link_side(life_board *board, int index, int side)
{
    const board_facts *facts = &board->facts;
    halo_link *link = &board->workers[index].halos.side[side];
    const int step = side == TOP ? -1 : 1, count = board->worker_count;
    const int bands = (int)min64(facts->ranks, facts->config.rows);
    bool in_band = index + step >= 0 && index + step < count;
    bool in_board = facts->rank + step >= 0 && facts->rank + step < bands;

    link->rank = MPI_PROC_NULL;
    if (in_band || (facts->config.torus && bands == 1))
        link->local = &board->workers[(index + step + count) % count].halos.side[!side];
    else if (in_board || facts->config.torus)
        link->rank = (facts->rank + step + bands) % bands;
}

static bool init_worker(life_board *board, int index)
{
    const board_facts *facts = &board->facts;
    band_worker *worker = &board->workers[index];
    const int64_t depth = facts->config.halo_depth;
    row_range rows = {facts->first_row + share_start(facts->band_rows, board->worker_count, index),
                      facts->first_row +
                          share_start(facts->band_rows, board->worker_count, index + 1)};
    worker->halos =
        (strip_halos){.comm = facts->comm, .row = board->row, .crowded = facts->config.crowded};
    link_side(board, index, TOP);
    link_side(board, index, BOTTOM);
    worker->saved = malloc(sweep_saved_rows(depth) * layout_row_bytes(&board->layout));
    worker->plain = (uint8_t *)worker->saved;
    return worker->saved && strip_init(&worker->strip, &board->layout, rows, depth) &&
           halo_init(&worker->halos, &worker->strip);
}

// From the worker's own thread, which puts the pages near it and keeps the faults out of the run.
static void touch_worker(band_worker *worker)
{
    life_strip *strip = &worker->strip;
    placement_pin_thread();
    strip_touch(strip);
    halo_touch(&worker->halos, strip);
    memset(worker->saved, 0, sweep_saved_rows(strip->depth) * layout_row_bytes(strip->layout));
}

static bool init_workers(life_board *board)
{
    if (!layout_build(&board->layout)) return false;
    MPI_Type_contiguous(board->layout.words * board->layout.panel_count, MPI_UINT64_T, &board->row);
    MPI_Type_commit(&board->row);
    const int count = board->worker_count;
    if (count == 0) return true;

    board->workers = aligned_alloc(_Alignof(band_worker), count * sizeof(band_worker));
    if (!board->workers) return false;
    memset(board->workers, 0, count * sizeof(band_worker));
    for (int i = 0; i < count; i++)
        if (!init_worker(board, i)) return false;
#pragma omp parallel for num_threads(count) schedule(static, 1)
    for (int i = 0; i < count; i++) touch_worker(&board->workers[i]);
    return true;
}

static bool start_clock(life_board *board, halolife_error *error)
{
    const board_facts *facts = &board->facts;
    int in_job = board->worker_count;
    ranks_reduce(facts->comm, &in_job, 1, MPI_INT, MPI_SUM);
    board->job_workers = in_job;
    const clock_config config = {
        .comm = facts->comm,
        .assets = board->worker_count,
        .first_asset = ranks_sum_before(facts->comm, board->worker_count),
        .core_step = 1,
        .max_delay = facts->config.max_delay,
        .crowded = facts->config.crowded,
    };
    board->clock = clock_create(&config, error);
    return board->clock != NULL;
}

life_board *board_create(MPI_Comm comm, const board_config *config, halolife_error *error)
{
    life_board *board = calloc(1, sizeof *board);
    if (!error_agree(comm, board || error_failed(error, "out of memory"), error)) {
        free(board);
        return NULL;
    }
    board_facts *facts = &board->facts;
    facts->config = *config;
    facts->comm = ranks_duplicate(comm);
    MPI_Comm_rank(comm, &facts->rank);
    MPI_Comm_size(comm, &facts->ranks);
    facts->first_row = board_band_start(board, facts->rank);
    facts->band_rows = board_band_start(board, facts->rank + 1) - facts->first_row;
    facts->row_bytes = divide_up(config->cols, 8);
    board->worker_count = (int)min64(config->threads, facts->band_rows);
    board->generation = config->generation;
    board->row = MPI_DATATYPE_NULL;

    if (plan_board(facts, board->worker_count, &board->layout, error) &&
        error_agree(comm,
                    init_workers(board) ||
                        error_invalid(error, "the system refused the memory for the board"),
                    error) &&
        start_clock(board, error))
        return board;
    board_destroy(board);
    return NULL;
}

bool board_check_trace(const life_board *board, const char *directory, halolife_error *error)
{
    return clock_check_trace(board->clock, directory, error);
}

bool board_trace(life_board *board, const char *directory, halolife_error *error)
{
    return clock_trace(board->clock, directory, error);
}

bool board_flush_trace(life_board *board, halolife_error *error)
{
    return clock_flush_trace(board->clock, error);
}

void board_destroy(life_board *board)
{
    if (!board) return;
    clock_destroy(board->clock);
    for (int i = 0; board->workers && i < board->worker_count; i++) {
        halo_free(&board->workers[i].halos);
        strip_free(&board->workers[i].strip);
        free(board->workers[i].saved);
    }
    free(board->workers);
    layout_free(&board->layout);
    if (board->row != MPI_DATATYPE_NULL) MPI_Type_free(&board->row);
    MPI_Comm_free(&board->facts.comm);
    free(board);
}
