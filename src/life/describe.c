// A board's plan, its progress and its timings.
#include "base/mpi/ranks.h"
#include "life/band.h"

#include <math.h>

const board_plan *board_get_plan(const life_board *board)
{
    return board->plan;
}

MPI_Comm board_comm(const life_board *board)
{
    return board->comm;
}

sync_clock *board_clock(const life_board *board)
{
    return board->clock;
}

void board_set_lanes(life_board *board, lane_set lanes)
{
    board->lanes = lanes;
    for (int i = 0; i < board->worker_count; i++) board->workers[i].lane = lanes_at(lanes, i);
}

void board_set_generation(life_board *board, int64_t generation)
{
    board->generation = generation;
}

int64_t board_generation(const life_board *board)
{
    return board->generation;
}

const row_partition *board_partition(const life_board *board)
{
    return &board->partition;
}

row_range board_band(const life_board *board)
{
    return partition_band(&board->partition, board->plan->rank);
}

board_moves board_count_moves(const life_board *board)
{
    return board->moves;
}

double board_evolve_seconds(const life_board *board)
{
    return board->evolve_seconds;
}

board_worker_work board_work_of(const life_board *board, int thread)
{
    const board_plan *plan = board->plan;
    board_worker_work work = {plan->rank, -1, .seconds.cpu = NAN, .cpu_share = NAN};
    if (thread >= board->worker_count) return work;
    const band_worker *worker = &board->workers[thread];
    work.rows = range_count(worker->strip->rows);
    work.seconds.compute = band_effort(worker).seconds;
    work.seconds.wait = worker->seconds.halo_wait + worker->seconds.clock_wait;
    work.updates = worker->work.computed * (double)plan->cols;
    work.swept = fmax(worker->work.swept, work.updates);

    const thread_times *times = &worker->times;
    if (times->wall > 0) work.cpu = worker->cpu, work.seconds.cpu = times->cpu;
    // A device's driver puts the thread to sleep without our knowing.
    if (times->wall > 0 && !plan->on_device)
        work.cpu_share = fmin((times->cpu + times->asleep) / times->wall, 1);

    // The time of a strip with next to nothing to do says nothing of its worker's speed.
    const double least_computed =
        (double)(board->generation - plan->first_generation) * (double)plan->halo_depth / 2;
    if (worker->work.computed > least_computed && work.seconds.compute > 0 &&
        !worker->work.irregular)
        work.speed = work.swept / work.seconds.compute;
    return work;
}

board_rank_work board_own_work(const life_board *board)
{
    board_rank_work own = {.seconds.evolve = board->evolve_seconds,
                           .compile_seconds = board->compile_seconds};
    if (board->shared) own.circuit = board->plan->backend->circuit(board->shared);
    const int count = board->worker_count;
    for (int i = 0; i < count; i++) {
        const band_worker *worker = &board->workers[i];
        own.seconds.interior += worker->seconds.interior / count;
        own.seconds.edges += worker->seconds.edges / count;
        own.seconds.halo_wait += worker->seconds.halo_wait / count;
        own.seconds.clock_wait += worker->seconds.clock_wait / count;
        own.device_bytes = worker->strip->device_bytes;
    }
    return own;
}

double board_longest_compute(const life_board *board)
{
    double longest = 0;
    for (int i = 0; i < board->worker_count; i++) {
        const band_worker *worker = &board->workers[i];
        longest = fmax(longest, band_effort(worker).seconds - worker->compute_at_move);
    }
    ranks_reduce(board->comm, &longest, 1, MPI_DOUBLE, MPI_MAX);
    return board->longest_compute + longest;
}

board_seconds board_time_spent(const life_board *board)
{
    const board_seconds own = board_own_work(board).seconds;
    double parts[] = {own.interior, own.edges, own.halo_wait, own.clock_wait};
    for (int i = 0; i < 4; i++) parts[i] *= (double)board->worker_count / board->partition.strips;
    ranks_reduce(board->comm, parts, 4, MPI_DOUBLE, MPI_SUM);
    return (board_seconds){own.evolve, parts[0], parts[1], parts[2], parts[3]};
}
