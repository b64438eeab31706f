// The costs are in cell updates of Conway's rule in a full batch, and were measured with AVX2.
#include "ensemble/method.h"

#include "kernels/batch_kernel.h"
#include "life/kernel_choose.h"

#include <math.h>

enum { MOST_SHARED_CELLS = 1 << 17, USUAL_LIFETIME = 2000 };
static const double mixed_cost = 3, interpreted_cost = 4;
static const double search_cost = 2e9; // for a circuit

const life_kernel *method_find_kernel(const char *name, halolife_error *error)
{
    rank_facts facts = {0};
    if (!kernel_choose(name, &facts, error)) return NULL;
    int kind = 0;
    while (!facts.kernels[kind].lanes) kind++;
    return kernel_find(kernel_name(kind));
}

// Each is for the boards of one rule. A single board's row takes a whole vector. Where boards have
// time to settle, it skips much, while a batch runs on at full cost for its few longest lives.
board_method method_choose(const life_kernel *kernel, board_workload work)
{
    if (!kernel || !kernel->batch || work.cols > BATCH_MAX_COLS ||
        work.rows * work.cols > MOST_SHARED_CELLS)
        return METHOD_SINGLE;
    const double slots = 64 * kernel->lanes, cols = (double)work.cols;
    const double rows = (double)work.rows * (double)(1 + min64(work.generations, USUAL_LIFETIME));
    const double search = work.only_conway ? 0 : search_cost;
    const double circuit = work.only_conway || kernel_target(kernel) ? 1 : interpreted_cost;
    const bool settles = work.generations > (int64_t)2 * USUAL_LIFETIME;
    const double single_cost = settles ? 2.5 : 4, tail = settles ? 3 * slots : slots;

    const double single =
        search + circuit * single_cost * ceil(work.boards_of_rule) * rows * fmax(cols, slots);
    const double shared = search + circuit * (work.boards_of_rule + tail) * rows * cols;
    const double mixed = work.life_like ? mixed_cost * (work.boards + tail) * rows * cols *
                                              work.boards_of_rule / work.boards
                                        : INFINITY;
    return mixed < fmin(single, shared) ? METHOD_MIXED
           : shared < single            ? METHOD_SHARED
                                        : METHOD_SINGLE;
}
