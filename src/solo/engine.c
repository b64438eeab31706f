#include "solo/engine.h"

#include "base/mpi/placement.h"
#include "base/os/environment.h"
#include "life/plan/setup.h"

#include <omp.h>

// Slurm's count limits the team, since an unbound process may also run on the CPUs of other jobs.
static int default_threads(const life_metadata *metadata, cpu_placement placement)
{
    const int64_t granted = environment_number("SLURM_CPUS_ON_NODE", 0);
    int64_t threads = min64(placement.share, setup_useful_threads(metadata->rows, metadata->cols));
    if (granted > 0) threads = min64(threads, granted);
    if (environment_number("OMP_NUM_THREADS", 0) > 0) threads = omp_get_max_threads();
    return (int)min64(threads, min64(omp_get_thread_limit(), BOARD_MAX_THREADS));
}

life_board *solo_engine_create(const life_metadata *metadata, board_request request,
                               halolife_error *error)
{
    const cpu_placement placement = placement_survey(RANKS_SOLO);
    request.rows = metadata->rows;
    request.cols = metadata->cols;
    request.rule = metadata->rule;
    request.torus = metadata->torus;
    request.unbounded = metadata->unbounded;
    request.generation = metadata->generation;
    request.balance = true;
    if (!request.threads) request.threads = default_threads(metadata, placement);
    request.oversubscribed = placement_oversubscribed(placement, request.threads);

    const board_plan *plan = board_make_plan(RANKS_SOLO, RANKS_SOLO, &request, error);
    life_board *engine = plan ? board_create(RANKS_SOLO, RANKS_SOLO, plan, error) : NULL;
    if (!engine) plan_free(plan);
    return engine;
}

void solo_engine_destroy(life_board *engine)
{
    const board_plan *plan = engine ? board_get_plan(engine) : NULL;
    board_destroy(engine);
    plan_free(plan);
}
