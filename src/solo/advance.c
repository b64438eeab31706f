// Advancing a board of one process in short epochs, between which it can be stopped.
#include "base/os/wall.h"
#include "solo/plane.h"

#include <inttypes.h>
#include <math.h>

// A small board is bound by latency and not by the nominal pace, so the first epoch is kept short.
enum { LONGEST_FIRST_EPOCH = 1024, EPOCH_GROWTH = 4 };
static const double epoch_seconds = 0.1;

// An epoch is whole sweeps, since part of one costs a whole pass over memory.
static bool advance_epoch(halolife_solo *board, int64_t most, halolife_error *error)
{
    const board_plan *plan = board_get_plan(board->engine);
    const double expected = board->epoch_generations > 0
                                ? board->epoch_generations
                                : fmin(epoch_seconds * plan->nominal_pace, LONGEST_FIRST_EPOCH);
    const int64_t sweeps = max64(1, (int64_t)expected / plan->halo_depth);
    const int64_t length = min64(most, sweeps * plan->halo_depth);
    // The balance assumes that as many generations will follow as have been computed so far.
    const int64_t done = board_generation(board->engine) - board->first_generation;
    const double began = wall_now();
    if (!board_advance(board->engine, &(board_epoch){length, .later = max64(most - length, done)},
                       error))
        return false;
    board->epoch_generations =
        (double)length * fmin(EPOCH_GROWTH, epoch_seconds / fmax(wall_now() - began, 1e-9));
    return true;
}

bool halolife_solo_advance(halolife_solo *board, int64_t generations, const volatile int *stop,
                           halolife_error *error)
{
    int64_t now = board_generation(board->engine);
    if (generations < 0 || generations > BOARD_MAX_GENERATION - now)
        return error_invalid(error,
                             "this board can advance by 0 to %" PRId64 " generations, not %" PRId64,
                             BOARD_MAX_GENERATION - now, generations);
    const int64_t end = now + generations;
    // The flag publishes nothing, so a relaxed load will do.
    while (now < end && !(stop && __atomic_load_n(stop, __ATOMIC_RELAXED))) {
        const bool grows = board->metadata.unbounded;
        // Room for as many generations as it has had makes new engines rare among short advances.
        if (grows && now >= board->safe_generation &&
            !solo_plane_make_room(board, max64(end - now, now - board->first_generation), error))
            return false;
        if (!advance_epoch(board, (grows ? min64(end, board->safe_generation) : end) - now, error))
            return false;
        now = board_generation(board->engine);
    }
    return board_check(board->engine, error);
}
