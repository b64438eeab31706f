#include "life/plan.h"

#include "base/integer.h"
#include "base/mpi/ranks.h"
#include "base/os/memory.h"
#include "base/os/pages.h"
#include "life/engine.h"
#include "life/plan_device.h"
#include "life/plan_tiles.h"

#include <inttypes.h>
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

static bool check_request(const board_request *request, int ranks, halolife_error *error)
{
    if (request->rows < 1 || request->cols < 1 ||
        max64(request->rows, request->cols) > BOARD_MAX_SIDE)
        return error_invalid(
            error, "a board has 1 to %" PRId64 " rows and columns, not %" PRId64 " x %" PRId64,
            BOARD_MAX_SIDE, request->rows, request->cols);
    if (request->threads < 1 || request->threads > BOARD_MAX_THREADS)
        return error_invalid(error, "a rank has 1 to %d threads, not %d", BOARD_MAX_THREADS,
                             request->threads);
    if (request->threads > omp_get_thread_limit())
        return error_invalid(error, "%d threads are more than OMP_THREAD_LIMIT, which is %d",
                             request->threads, omp_get_thread_limit());
    if (request->threads > 1 && omp_get_active_level() >= omp_get_max_active_levels())
        return error_invalid(error, "OpenMP won't start threads here; see OMP_MAX_ACTIVE_LEVELS");
    int level;
    MPI_Query_thread(&level);
    if (request->threads > 1 && level < (ranks > 1 ? MPI_THREAD_SERIALIZED : MPI_THREAD_FUNNELED))
        return error_invalid(
            error,
            "%d threads need %s, which MPI_Init_thread didn't provide; use one thread in each rank "
            "(--threads 1) and more ranks, or an MPI that supports threads",
            request->threads, ranks > 1 ? "MPI_THREAD_SERIALIZED" : "MPI_THREAD_FUNNELED");
    return true;
}

// As the memory allows, and as far as a band that is within the memory bound stays so.
static int64_t most_rows(const life_board *board, int64_t rows, double bytes)
{
    const double row_bytes = board->traits.row_bytes;
    double more = row_bytes > 0 ? fmax(0, board->room.spare_bytes) / row_bytes : INFINITY;
    const double bound = engine_row_bound(board->facts.cols);
    const double slack = (double)rows * bound + ENGINE_SPARE_BYTES - bytes;
    if (board->facts.on_device)
        more = fmin(more, (double)(plan_device_most_rows(board) - rows));
    else if (slack >= 0 && row_bytes > bound)
        more = fmin(more, slack / (row_bytes - bound));
    return rows + (int64_t)fmin(more, (double)board->facts.rows);
}

// Collective. All that follows from the partition.
static bool fit_board(life_board *board, const board_request *request, MPI_Comm node,
                      halolife_error *error)
{
    const board_facts *facts = &board->facts;
    if (!engine_choose(board, request, error)) return false;

    char what[256];
    snprintf(what, sizeof what, "a board of %" PRId64 " x %" PRId64 "%s", request->rows,
             request->cols, request->size_remark ? request->size_remark : "");
    const int64_t rows = range_count(partition_band(&board->partition, facts->rank));
    const int strips = board->spec.strips;
    const double bytes = engine_host_bytes(&board->spec, &board->traits, rows);
    const double tile_bytes = plan_tiles_bytes(board, request, bytes);
    const memory_limits limits = memory_survey();
    memory_need need =
        memory_need_of(&limits, bytes + tile_bytes + (double)request->other_bytes, strips);
    need.more_addresses = plan_tiles_addresses(&board->spec, bytes);
    int node_ranks;
    MPI_Comm_size(node, &node_ranks);
    const double copies = request->planned_ranks
                              ? (double)divide_up(request->planned_ranks, request->planned_nodes)
                              : 1;
    memory_need all = {copies, copies * need.bytes, copies * need.more_addresses,
                       copies * need.stacks, copies * need.threads};
    // A band that can hold the whole pattern may get it all.
    if (board->spec.tiles == TILES_ONLY &&
        board_is_mostly_empty(rows, facts->cols, request->pattern_tiles))
        all.bytes -= tile_bytes * (copies - 1.0 / node_ranks);
    ranks_reduce(node, &all, 5, MPI_DOUBLE, MPI_SUM);
    bool fits =
        memory_fits(&limits, need, all, (memory_purpose){what, "more nodes or a smaller board"},
                    &board->room, error);
    if (fits) memory_reserve(&board->room);
    if (facts->on_device) fits = plan_device_fit(board, rows, what, error) && fits;
    board->too_large = !error_agree(facts->comm, fits, error);
    if (board->too_large) return false;
    board->room.spare_bytes -=
        pages_filling_bytes(bytes, strips) + BOARD_PARCELS_BYTES; // a move's own
    if (board->spec.tiles == TILES_ONLY)
        board->spec.tile_budget =
            (int64_t)fmin(tile_bytes + fmax(0, board->room.spare_bytes), 1e18);
    else
        board->room.spare_bytes += MEMORY_USABLE_SHARE * tile_bytes; // which is part of that
    const band_peer own = {board->traits.rows_per_second, most_rows(board, rows, bytes),
                           board->traits.edge_form, facts->on_device};
    ranks_gather(facts->comm, &own, sizeof own, board->peers);
    return true;
}

static int ranks_planned(const life_board *board, const board_request *request)
{
    return request->planned_ranks ? request->planned_ranks : board->facts.ranks;
}

typedef enum { BY_SPEED, BY_THREADS, EQUALLY } band_sizes;

// Of each rank.
typedef struct {
    int *threads;
    double *speeds; // of a thread, as guessed; only in a job with devices
} job_workers;

// Collective.
static bool try_partition(life_board *board, const board_request *request, MPI_Comm node,
                          job_workers workers, band_sizes sizes, halolife_error *error)
{
    row_partition *table = &board->partition;
    const int ranks = ranks_planned(board, request);
    partition_free(table);
    board->too_large = false;
    // A CPU's strip must not be so thin that it cuts down the devices' halo depth.
    const int64_t least_rows = max64(request->halo_depth, ENGINE_DEVICE_DEPTHS);
    const bool made =
        sizes == BY_SPEED
            ? partition_by_speed(table, request->rows, ranks, workers.threads, workers.speeds,
                                 least_rows)
            : partition_create(table, request->rows, ranks, workers.threads, sizes == BY_THREADS);
    return error_agree(board->facts.comm, made || error_failed(error, "out of memory"), error) &&
           fit_board(board, request, node, error);
}

// Collective. Equal bands may still fit where a rank lacks the memory for its share. And a caller
// that keeps its bands may count on equal ones, unless there are devices.
static bool divide_board(life_board *board, const board_request *request, MPI_Comm node,
                         job_workers workers, halolife_error *error)
{
    const board_facts *facts = &board->facts;
    ranks_gather(facts->comm, &facts->threads, sizeof(int), workers.threads);
    for (int rank = 0; rank < request->planned_ranks; rank++)
        workers.threads[rank] = facts->threads;
    if (facts->devices) {
        const double speed = engine_guess_speed(board, request);
        ranks_gather(facts->comm, &speed, sizeof speed, workers.speeds);
    }
    bool unequal_speeds = false, unequal_threads = false;
    for (int rank = 0; rank < facts->ranks; rank++) {
        unequal_speeds |= workers.speeds[rank] != workers.speeds[0];
        unequal_threads |= workers.threads[rank] != workers.threads[0];
    }
    return (unequal_speeds && try_partition(board, request, node, workers, BY_SPEED, error)) ||
           (unequal_threads && !request->keeps_bands &&
            try_partition(board, request, node, workers, BY_THREADS, error)) ||
           try_partition(board, request, node, workers, EQUALLY, error);
}

// Collective. A board that doesn't fit with room to change its form may fit in one of them.
static bool try_forms(life_board *board, const board_request *request, MPI_Comm node,
                      job_workers workers, halolife_error *error)
{
    const tile_use best = board->facts.skips ? TILES_AT_WILL : TILES_NEVER;
    const bool is_empty = board->facts.skips && engine_is_mostly_empty(request);
    // The first is only for some patterns. The last two are for the refusal, and for what a dry run
    // tells.
    const tile_use forms[] = {TILES_ONLY,
                              best,
                              request->stays_sparse ? TILES_ONLY : TILES_NEVER,
                              request->stays_sparse ? TILES_NEVER : TILES_ONLY,
                              best,
                              TILES_ONLY};
    const size_t end = sizeof forms / sizeof *forms - !is_empty;
    for (size_t i = !plan_tiles_are_best(board, request); i < end; i++) {
        if (forms[i] == TILES_ONLY && !plan_tiles_suffice(board, request)) continue;
        board->tiles = forms[i];
        board->facts.only_tiles = forms[i] == TILES_ONLY;
        if (divide_board(board, request, node, workers, error)) return true;
        if (!board->too_large || !board->facts.skips) return false;
    }
    plan_tiles_explain(board, request, error);
    return false;
}

// Collective.
static bool plan_bands(life_board *board, const board_request *request, MPI_Comm node,
                       halolife_error *error)
{
    const board_facts *facts = &board->facts;
    const job_workers workers = {calloc(ranks_planned(board, request), sizeof(int)),
                                 calloc(facts->ranks, sizeof(double))};
    board->peers = calloc(facts->ranks, sizeof *board->peers);
    const bool allocated = workers.threads && workers.speeds && board->peers;
    const bool ok =
        error_agree(facts->comm, allocated || error_failed(error, "out of memory"), error) &&
        try_forms(board, request, node, workers, error);
    free(workers.threads);
    free(workers.speeds);
    return ok;
}

bool plan_board(life_board *board, const board_request *request, MPI_Comm node,
                halolife_error *error)
{
    board_facts *facts = &board->facts;
    MPI_Comm_rank(facts->comm, &facts->rank);
    MPI_Comm_size(facts->comm, &facts->ranks);
    if (!error_agree(facts->comm, check_request(request, facts->ranks, error), error)) return false;
    facts->rows = request->rows;
    facts->cols = request->cols;
    facts->row_bytes = divide_up(request->cols, 8);
    facts->rule = request->rule;
    facts->torus = request->torus;
    facts->threads = request->threads;
    facts->oversubscribed = request->oversubscribed;
    facts->skips = board->backend->skips;

    halolife_error lack;
    if (plan_device_take(board, request, node, &lack))
        return plan_bands(board, request, node, error);
    // A dry run gets its plan all the same, unless that has a fault of its own.
    if (board->only_planned && !plan_bands(board, request, node, error) && !board->too_large)
        return false;
    *error = lack;
    board->too_large = true;
    return false;
}
