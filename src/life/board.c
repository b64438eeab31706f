// Making a board: a worker for each of this rank's strips, and the links between them.
#include "life/band.h"

#include "base/mpi/ranks.h"
#include "base/os/cpus.h"
#include "base/os/wall.h"
#include "life/balance/balance.h"

#include <stdlib.h>
#include <string.h>

static void link_side(life_board *board, int index, int side)
{
    halo_link *link = &board->workers[index].halos.side[side];
    link->rank = MPI_PROC_NULL;
    const int beside = partition_neighbour(&board->partition, band_strip_number(board, index), side,
                                           board->plan->torus);
    if (beside < 0) return;
    const int rank = partition_rank_of(&board->partition, beside);
    if (rank == board->plan->rank)
        link->local = &board->workers[beside - band_strip_number(board, 0)].halos;
    else
        link->rank = rank;
}

// False if memory runs out.
static bool init_worker(life_board *board, int index)
{
    const board_plan *plan = board->plan;
    band_worker *worker = &board->workers[index];
    worker->halos.comm = board->comm;
    worker->halos.oversubscribed = plan->oversubscribed;
    worker->halos.message_words = plan->traits.edge_bytes / 8;
    worker->halos.first_kind = plan->traits.first_kind;
    for (int side = TOP; side <= BOTTOM; side++) link_side(board, index, side);
    const row_range rows = partition_strip(&board->partition, band_strip_number(board, index));
    return (worker->plain = malloc(edge_plain_bytes(plan->cols))) && halo_init(&worker->halos) &&
           (worker->strip = plan->backend->create(board->shared, rows, NULL));
}

// From the worker's own thread, which puts the pages near it and keeps the faults out of the run.
static void prepare_worker(band_worker *worker)
{
    cpus_pin_for_likwid();
    worker->strip->backend->prepare(worker->strip);
    if (!worker->strip->spec->sparse) halo_touch(&worker->halos);
}

static bool init_workers(life_board *board, halolife_error *error)
{
    const board_plan *plan = board->plan;
    const int count = plan->spec.strips;
    memory_reserve(&plan->room);
    if (!partition_copy(&board->partition, &plan->partition)) return error_no_memory(error);
    if (count == 0) return true;
    const double began = wall_now();
    board->shared = kernel_open_backend(plan, &board->program, error);
    board->compile_seconds = wall_now() - began;
    if (!board->shared) return false;

    board->workers = aligned_alloc(_Alignof(band_worker), count * sizeof(band_worker));
    if (board->workers) memset(board->workers, 0, count * sizeof(band_worker));
    bool ok = board->workers;
    while (ok && board->worker_count < count) ok = init_worker(board, board->worker_count++);
    if (!ok) return error_invalid(error, BACKEND_REFUSED_MEMORY);
#pragma omp parallel for num_threads(count) schedule(static, 1)
    for (int i = 0; i < count; i++) prepare_worker(&board->workers[i]);
    if (board_check_band(board, error)) return true;
    error->status = HALOLIFE_INVALID; // no work was done
    return false;
}

static bool start_clock(life_board *board, halolife_error *error)
{
    const board_plan *plan = board->plan;
    const clock_config config = {
        .comm = board->comm,
        .assets = board->worker_count,
        .first_asset = band_strip_number(board, 0),
        .core_step = 1,
        .max_delay = plan->max_delay,
        .oversubscribed = plan->oversubscribed,
    };
    board->clock = clock_create(&config, error);
    return board->clock != NULL;
}

life_board *board_create(MPI_Comm comm, MPI_Comm node, const board_plan *plan,
                         halolife_error *error)
{
    if (!plan_fits(plan)) {
        *error = plan->misfit;
        return NULL;
    }
    life_board *board = malloc(sizeof *board);
    if (!error_agree(comm, board || error_no_memory(error), error)) {
        free(board);
        return NULL;
    }
    *board = (life_board){plan, ranks_duplicate(comm), .generation = plan->first_generation,
                          .step = plan->halo_depth, .balancing = plan->balance};
    if (error_agree(comm, init_workers(board, error), error) && start_clock(board, error) &&
        (board->partition.strips == 1 || (board->balance = balance_create(board, error)))) {
        board->spin_ban = spin_forbid(node, plan->oversubscribed, board->worker_count,
                                      plan->room.spare_addresses);
        return board;
    }
    board_destroy(board);
    return NULL;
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
    if (board->shared) board->plan->backend->close(board->shared);
    program_destroy(board->program);
    partition_free(&board->partition);
    ranks_free(board->comm);
    free(board);
}
