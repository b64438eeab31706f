// Making a board: a worker for each of this rank's strips, and the links between them.
#include "life/band.h"

#include "base/mpi/ranks.h"
#include "base/os/cpus.h"
#include "life/balance/balance.h"
#include "life/plan.h"

#include <stdlib.h>
#include <string.h>

static strip_beyond link_side(life_board *board, int index, int side)
{
    halo_link *link = &board->workers[index].halos.side[side];
    link->rank = MPI_PROC_NULL;
    const int beside = partition_neighbour(&board->partition, band_strip_number(board, index), side,
                                           board->facts.torus);
    if (beside < 0) return BEYOND_BORDER;
    const int rank = partition_rank_of(&board->partition, beside);
    if (rank == board->facts.rank)
        link->local = &board->workers[beside - band_strip_number(board, 0)].halos;
    else
        link->rank = rank;
    const bool alike = board->peers[rank].edge_form == board->traits.edge_form;
    link->row_bytes =
        alike ? board->traits.edge_row_bytes : backend_plain_edge_bytes(board->facts.cols);
    link->brief_bytes = alike ? board->traits.brief_bytes : 0;
    return alike ? BEYOND_ALIKE : BEYOND_UNLIKE;
}

static bool init_worker(life_board *board, int index, halolife_error *error)
{
    const board_facts *facts = &board->facts;
    band_worker *worker = &board->workers[index];
    worker->halos.comm = facts->comm;
    worker->halos.oversubscribed = facts->oversubscribed;
    for (int side = TOP; side <= BOTTOM; side++)
        worker->beyond[side] = link_side(board, index, side);
    worker->plain = malloc(backend_plain_edge_bytes(facts->cols));
    if (!worker->plain || !halo_init(&worker->halos, facts->halo_depth))
        return backend_refuse_memory(error);
    const row_range rows = partition_strip(&board->partition, band_strip_number(board, index));
    worker->strip = board->backend->create(board->shared, rows, worker->beyond, error);
    return worker->strip;
}

// From the worker's own thread, which puts the pages near it and keeps the faults out of the run.
static void settle_worker(band_worker *worker)
{
    cpus_pin_for_likwid();
    worker->strip->backend->settle(worker->strip);
    if (!backend_is_tiled(worker->strip)) halo_touch(&worker->halos);
}

static bool init_workers(life_board *board, halolife_error *error)
{
    const int count = partition_strips_in(&board->partition, board->facts.rank);
    if (count == 0) return true;
    board->shared = board->backend->open(&board->spec, error);
    if (!board->shared) return false;
    board->workers = aligned_alloc(_Alignof(band_worker), count * sizeof(band_worker));
    if (!board->workers) return backend_refuse_memory(error);
    memset(board->workers, 0, count * sizeof(band_worker));
    board->worker_count = count;

    for (int i = 0; i < count; i++)
        if (!init_worker(board, i, error)) return false;
#pragma omp parallel for num_threads(count) schedule(static, 1)
    for (int i = 0; i < count; i++) settle_worker(&board->workers[i]);
    if (board_check_band(board, error)) return true;
    error->status = HALOLIFE_INVALID; // no work was done
    return false;
}

static bool start_clock(life_board *board, halolife_error *error)
{
    const board_facts *facts = &board->facts;
    const clock_config config = {
        .comm = facts->comm,
        .assets = board->worker_count,
        .first_asset = band_strip_number(board, 0),
        .core_step = 1,
        .max_delay = facts->max_delay,
        .oversubscribed = facts->oversubscribed,
    };
    board->clock = clock_create(&config, error);
    return board->clock != NULL;
}

life_board *board_create(MPI_Comm comm, MPI_Comm node, const board_request *request,
                         halolife_error *error)
{
    life_board *board = malloc(sizeof *board);
    if (!error_agree(comm, board || error_failed(error, "out of memory"), error)) {
        free(board);
        return NULL;
    }
    *board = (life_board){.facts = {.comm = ranks_duplicate(comm)},
                          .backend = BOARD_BACKEND(request->every_cell),
                          .generation = request->generation,
                          .first_generation = request->generation,
                          .balancing = request->balance,
                          .keeps_bands = request->keeps_bands};
    if (plan_board(board, request, node, error) &&
        error_agree(comm, init_workers(board, error), error) && start_clock(board, error) &&
        (board->partition.strips == 1 || (board->balance = balance_create(board, error)))) {
        board->spin_ban = spin_forbid(node, request->oversubscribed, board->worker_count,
                                      board->room.spare_addresses);
        return board;
    }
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

void board_end_trace(life_board *board)
{
    clock_end_trace(board->clock);
}

void board_destroy(life_board *board)
{
    if (!board) return;
    spin_allow(board->spin_ban);
    balance_destroy(board->balance);
    clock_destroy(board->clock);
    for (int i = 0; i < board->worker_count; i++) {
        band_worker *worker = &board->workers[i];
        halo_free(&worker->halos);
        if (worker->strip) worker->strip->backend->destroy(worker->strip);
        free(worker->plain);
    }
    free(board->workers);
    board->backend->close(board->shared);
    partition_free(&board->partition);
    free(board->peers);
    MPI_Comm_free(&board->facts.comm);
    free(board);
}
