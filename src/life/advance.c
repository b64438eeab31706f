// Advancing a board, with the epoch cut into as many parts as the balance asks for.
#include "base/mpi/ranks.h"
#include "base/os/marker.h"
#include "base/os/wall.h"
#include "life/balance/balance.h"
#include "life/epoch.h"

#include <omp.h>

board_epoch board_part_of_epoch(const board_epoch *epoch, int64_t done, int64_t length)
{
    board_epoch part = {min64(length, epoch->generations - done)};
    part.later = epoch->generations - done - part.generations + epoch->later;
    if (!epoch->populations) return part;
    const int64_t counted =
        done < epoch->first_count ? 0 : (done - epoch->first_count) / epoch->count_every + 1;
    part.first_count = epoch->first_count - done + counted * epoch->count_every;
    part.count_every = epoch->count_every;
    part.populations = epoch->populations + counted;
    return part;
}

void board_set_balance(life_board *board, bool on)
{
    board->balancing = on;
}

static bool advance_in_balance(life_board *board, const board_epoch *epoch, double *ended,
                               halolife_error *error)
{
    bool ok = true;
    for (int64_t done = 0, length; ok && done < epoch->generations; done += length) {
        length = balance_before_epoch(board, epoch->generations - done, epoch->later);
        const board_epoch part = board_part_of_epoch(epoch, done, length);
        const double began = wall_now();
        ok = epoch_run(board, &part, ended, error);
        balance_after_epoch(board, length, wall_now() - began);
    }
    if (balance_finish(board)) *ended = wall_now();
    return ok;
}

static bool advance(life_board *board, const board_epoch *epoch, halolife_error *error)
{
    if (!epoch_prepare(board, error)) return false;
    marker_start_evolve(board->worker_count);
    double began = wall_now(), ended = began;
    const bool ok = board->balancing && board->balance
                        ? advance_in_balance(board, epoch, &ended, error)
                        : epoch_run(board, epoch, &ended, error);
    double seconds = ended - began;
    ranks_reduce(board->comm, &seconds, 1, MPI_DOUBLE, MPI_MAX);
    marker_stop_evolve(board->worker_count);
    board->evolve_seconds += seconds;
    return ok;
}

bool board_advance(life_board *board, const board_epoch *epoch, halolife_error *error)
{
    const int dynamic = omp_get_dynamic();
    omp_set_dynamic(false);
    bool ok = epoch->generations == 0 || advance(board, epoch, error);
    omp_set_dynamic(dynamic);
    // A device can fail at any time, and the move that puts the bands back can run out of memory.
    const bool needs_check = !ok || board->plan->devices || board->plan->keeps_bands;
    return (!needs_check || epoch_check(board, error)) && ok;
}
