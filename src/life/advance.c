// Advancing a board, in as many legs as the balance asks for.
#include "base/ranks.h"
#include "base/wall.h"
#include "life/balance/balance.h"
#include "life/leg.h"

#include <omp.h>

board_leg board_part_of_leg(const board_leg *leg, int64_t done, int64_t length)
{
    board_leg part = {min64(length, leg->generations - done)};
    part.later = leg->generations - done - part.generations + leg->later;
    if (!leg->census) return part;
    int64_t counted =
        done < leg->census_first ? 0 : (done - leg->census_first) / leg->census_every + 1;
    part.census_first = leg->census_first - done + counted * leg->census_every;
    part.census_every = leg->census_every;
    part.census = leg->census + counted;
    return part;
}

void board_set_balance(life_board *board, bool on)
{
    board->balancing = on;
}

static bool advance_in_balance(life_board *board, const board_leg *leg, double *ended,
                               halolife_error *error)
{
    bool ok = true;
    for (int64_t done = 0, length; ok && done < leg->generations; done += length) {
        length = balance_before_leg(board, leg->generations - done, leg->later);
        const board_leg part = board_part_of_leg(leg, done, length);
        const double began = wall_now();
        ok = leg_run(board, &part, ended, error);
        balance_after_leg(board, length, wall_now() - began);
    }
    if (balance_finish(board)) *ended = wall_now();
    return ok;
}

static bool advance(life_board *board, const board_leg *leg, halolife_error *error)
{
    if (!leg_prepare(board, error)) return false;
    double began = wall_now(), ended = began;
    const bool ok = board->balancing && board->balance
                        ? advance_in_balance(board, leg, &ended, error)
                        : leg_run(board, leg, &ended, error);
    double seconds = ended - began;
    ranks_reduce(board->facts.comm, &seconds, 1, MPI_DOUBLE, MPI_MAX);
    board->evolve_seconds += seconds;
    return ok;
}

bool board_advance(life_board *board, const board_leg *leg, halolife_error *error)
{
    const int dynamic = omp_get_dynamic();
    omp_set_dynamic(false);
    bool ok = leg->generations == 0 || advance(board, leg, error);
    omp_set_dynamic(dynamic);
    // A failed device's dead rows may have reached any rank, in halos or in the last move.
    if ((ok && !board->facts.devices) || board_check(board, &board->spoilt)) return ok;
    *error = board->spoilt;
    return false;
}
