// The planner tries back ends from the best to the most frugal, and for each of them partitions
// from the fastest to the most even. The first candidate that fits the machine is the plan.
#include "life/plan/plan.h"

#include "life/limits.h"
#include "life/plan/fit.h"
#include "life/plan/sparse.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

// The minimum across ranks takes a few sweeps to go round, and no strip should wait for it.
enum { DELAY_IN_DEPTHS = 64 };

// The digest takes a step for every 8192 cells, dead or not. These take a thread some minutes.
static const double most_cells_per_thread = 1e15;

typedef struct {
    plan_candidate candidate;
    int *threads;       // of each rank
    double *speeds;     // of one thread of each rank, as guessed; read only if the entries differ
    rank_setup *setups; // of each entry
    board_plan *plan;   // as the latest candidate has it
} planner;

// Beside devices, the thickest strip is not a CPU's.
static double nominal_pace(const plan_candidate *candidate, rank_setup setup)
{
    const int64_t rows = candidate->job->devices
                             ? max64(1, divide_up(setup.rows, max64(setup.spec.strips, 1)))
                             : candidate->shape.thickest_strip;
    setup.spec.depth = 1;
    return setup_traits(&setup).rows_per_second / (double)rows;
}

static void take_own_setup(board_plan *plan, const rank_setup *setup)
{
    plan->backend = setup->backend;
    plan->spec = setup->spec;
    plan->on_device = setup->spec.device;
    plan->kernel = plan->on_device ? DEVICE_KERNEL : kernel_name(setup->kernel);
    if (!plan->on_device) return;
    plan->device = *setup->spec.device;
    plan->spec.device = &plan->device;
}

// Each rank has its own back end and kernel, but all have one depth.
static bool plan_partition(planner *self, halolife_error *error)
{
    plan_candidate *candidate = &self->candidate;
    const board_request *request = candidate->request;
    const job_facts *job = candidate->job;
    board_plan *plan = self->plan;
    candidate->shape = partition_survey(&candidate->partition);
    int64_t depth = min64(BOARD_MAX_HALO_DEPTH, edge_most_depth(request->cols));
    depth = min64(depth, candidate->shape.thinnest_strip);
    plan->nominal_pace = INFINITY;
    plan->lacks_tiles = false;
    for (int i = 0; i < job->entries; i++) {
        const rank_setup setup = self->setups[i] = setup_choose(candidate, i);
        depth = min64(depth, setup.spec.depth);
        plan->lacks_tiles |= plan->skips && setup.rows && setup.backend == job->backends.dense;
        plan->nominal_pace = fmin(plan->nominal_pace, nominal_pace(candidate, setup));
    }
    for (int i = 0; i < job->entries; i++) self->setups[i].spec.depth = depth;

    plan->halo_depth = depth;
    plan->max_delay = request->max_delay ? request->max_delay : DELAY_IN_DEPTHS * depth;
    if (plan->max_delay < depth)
        return error_invalid(error,
                             "a max delay of %" PRId64
                             " would deadlock strips that step by a halo depth of %" PRId64
                             "; the smallest that works is %" PRId64,
                             plan->max_delay, depth, depth);
    plan->sparse_only = candidate->backend == job->backends.tiled;
    take_own_setup(plan, &self->setups[plan->rank]);
    return fit_job(candidate, self->setups, plan) || error_no_memory(error);
}

typedef enum { BY_SPEED, BY_THREADS, EQUALLY } band_sizes;

static bool try_partition(planner *self, band_sizes sizes, halolife_error *error)
{
    const board_request *request = self->candidate.request;
    row_partition *table = &self->candidate.partition;
    const int ranks = self->plan->ranks;
    partition_free(table);
    // A CPU's strip must not be so thin that it cuts down the devices' halo depth.
    const int64_t least_rows = max64(request->halo_depth, SETUP_DEVICE_DEPTHS);
    const bool made =
        sizes == BY_SPEED
            ? partition_by_speed(table, request->rows, ranks, self->threads, self->speeds,
                                 least_rows)
            : partition_create(table, request->rows, ranks, self->threads, sizes == BY_THREADS);
    return made ? plan_partition(self, error) : error_no_memory(error);
}

// Equal bands may still fit where a rank lacks the memory for its share. And a caller that keeps
// its bands may count on equal ones, unless there are devices.
static bool try_backend(planner *self, const strip_backend *backend, halolife_error *error)
{
    const job_facts *job = self->candidate.job;
    self->candidate.backend = backend;
    bool unequal_speeds = false, unequal_threads = false;
    for (int i = 0; i < job->entries; i++) {
        self->speeds[i] = job->devices ? setup_guess_speed(&self->candidate, i) : 0;
        unequal_speeds |= self->speeds[i] != self->speeds[0];
        unequal_threads |= job->of[i].threads != job->of[0].threads;
    }
    const bool by_threads = unequal_threads && !self->plan->keeps_bands;
    return (unequal_speeds && try_partition(self, BY_SPEED, error) && plan_fits(self->plan)) ||
           (by_threads && try_partition(self, BY_THREADS, error) && plan_fits(self->plan)) ||
           try_partition(self, EQUALLY, error);
}

static bool is_too_vast(const planner *self)
{
    const board_request *request = self->candidate.request;
    double threads = 0;
    for (int rank = 0; rank < self->plan->ranks; rank++) threads += self->threads[rank];
    return !request->unbounded &&
           (double)request->rows * (double)request->cols > most_cells_per_thread * threads;
}

// A board that doesn't fit with room to change between dense and tiled may fit as one of them.
static bool try_backends(planner *self, halolife_error *error)
{
    const board_request *request = self->candidate.request;
    const job_facts *job = self->candidate.job;
    const strip_backend *dense = job->backends.dense, *adaptive = job->backends.adaptive;
    if (!self->plan->skips || !tiles_can_cover(request->torus, request->cols))
        return try_backend(self, dense, error);

    const bool has_pattern = request->pattern_tiles > 0, too_vast = is_too_vast(self);
    const strip_backend *tiled =
        has_pattern && !too_vast && !job->devices ? job->backends.tiled : NULL;
    const strip_backend *const order[] = {
        sparse_needs_only_tiles(request) ? tiled : NULL,
        adaptive,
        sparse_stays_so(request) ? tiled : dense,
        sparse_stays_so(request) ? dense : tiled,
        // If none fits, the refusal is for the one that users would expect.
        tiled && sparse_is_mostly_empty(request, request->rows) ? tiled : adaptive,
    };
    for (size_t i = 0; i < sizeof order / sizeof(strip_backend *); i++) {
        if (!order[i]) continue;
        if (!try_backend(self, order[i], error)) return false;
        if (plan_fits(self->plan)) return true;
    }
    const halolife_error misfit = self->plan->misfit;
    if (has_pattern && too_vast)
        error_set(&self->plan->misfit, misfit.status,
                  "%s. On a bounded board, empty space is free only up to 10^%.0f cells for each "
                  "thread",
                  misfit.message, log10(most_cells_per_thread));
    return true;
}

static bool check_size(const board_request *request, halolife_error *error)
{
    return (min64(request->rows, request->cols) >= 1 &&
            max64(request->rows, request->cols) <= BOARD_MAX_SIDE) ||
           error_invalid(
               error, "a board has 1 to %" PRId64 " rows and columns, not %" PRId64 " x %" PRId64,
               BOARD_MAX_SIDE, request->rows, request->cols);
}

static bool check_border(const board_request *request, halolife_error *error)
{
    return request->torus || request->unbounded || rule_check_dead_border(request->rule, error);
}

static board_plan begin_plan(const plan_candidate *candidate, int rank)
{
    const board_request *request = candidate->request;
    const job_facts *job = candidate->job;
    return (board_plan){
        .rows = request->rows,
        .cols = request->cols,
        .row_bytes = divide_up(request->cols, 8),
        .rule = request->rule,
        .torus = request->torus,
        .balance = request->balance,
        .keeps_bands = request->keeps_bands,
        .first_generation = request->generation,
        .peers = calloc(job->entries, sizeof(band_peer)),
        .ranks = job->ranks,
        .devices = job->devices,
        .skips = candidate->skips,
        .rank = rank,
        .threads = job->of[rank].threads,
        .oversubscribed = request->oversubscribed,
    };
}

board_plan *plan_make(const board_request *request, const job_facts *job, int rank,
                      halolife_error *error)
{
    if (!check_size(request, error) || !check_border(request, error)) return NULL;
    board_plan *plan = malloc(sizeof *plan);
    planner self = {{request, job, !request->every_cell && job->backends.adaptive},
                    calloc(job->ranks, sizeof(int)),
                    calloc(job->ranks, sizeof(double)),
                    calloc(job->entries, sizeof(rank_setup)),
                    plan};
    if (plan) *plan = begin_plan(&self.candidate, rank);
    bool ok = (plan && plan->peers && self.threads && self.speeds && self.setups) ||
              error_no_memory(error);
    for (int i = 0; ok && i < job->ranks; i++)
        self.threads[i] = job->of[min64(i, job->entries - 1)].threads;
    ok = ok && try_backends(&self, error);
    if (plan) plan->partition = self.candidate.partition;
    if (ok && job->missing.status != HALOLIFE_OK) plan->misfit = job->missing;
    free(self.threads);
    free(self.speeds);
    free(self.setups);
    if (!ok) plan_free(plan);
    return ok ? plan : NULL;
}

void plan_free(const board_plan *plan)
{
    if (!plan) return;
    board_plan *own = (board_plan *)plan;
    partition_free(&own->partition);
    free(own->peers);
    free(own);
}

// Tiles go in passes of up to a margin's generations, and sleep only through an even number.
int64_t plan_short_step(const board_plan *plan, int64_t generations)
{
    const int64_t unit = generations >= TILE_MARGIN ? TILE_MARGIN : plan->skips ? 2 : 1;
    return min64(plan->halo_depth, unit * max64(1, generations / unit));
}
