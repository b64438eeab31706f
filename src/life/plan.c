#include "life/plan.h"

#include "base/integer.h"
#include "base/memory.h"
#include "base/pages.h"
#include "base/ranks.h"

#include <inttypes.h>
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    // Deep enough that memory and a message's latency are a small part of a sweep.
    USUAL_DEPTH = 32,
    // A strip redoes about one row of its neighbours' for each row of depth.
    ROWS_PER_DEPTH = 16,
    // The minimum across ranks takes a few sweeps to go round, and no strip should wait for it.
    DELAY_IN_DEPTHS = 64,
    SPARE_BYTES = 32 << 20, // of the 64 MB that a rank may use beyond 1.25 bits a cell
};

// What the choices depend on.
typedef struct {
    const board_request *request;
    const strip_backend *backend;
    partition_shape shape;
    int64_t rows; // of this rank
    int strips;   // likewise
} board_draft;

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

static backend_spec spec_for(const board_draft *draft, const life_kernel *kernel, int64_t depth)
{
    const board_request *request = draft->request;
    return (backend_spec){request->cols, request->rule, request->torus,
                          depth,         kernel,        draft->strips};
}

static double band_bytes(const board_draft *draft, const life_kernel *kernel, int64_t depth)
{
    const backend_spec spec = spec_for(draft, kernel, depth);
    const backend_traits traits = draft->backend->traits(&spec);
    const double buffers = (double)(halo_buffer_rows(depth) * traits.edge_row_bytes +
                                    backend_plain_edge_bytes(spec.cols));
    return (double)draft->rows * traits.row_bytes + draft->strips * (traits.strip_bytes + buffers) +
           traits.rank_bytes;
}

static double bound_for_a_row(const board_draft *draft)
{
    return 1.25 / 8 * (double)draft->request->cols;
}

// Where even `least` is over the memory bound, a few percent more are not worth a slower run.
static bool is_frugal(const board_draft *draft, double bytes, double least)
{
    const double allowed = (double)draft->rows * bound_for_a_row(draft) + SPARE_BYTES;
    return draft->strips == 0 || bytes <= (least <= allowed ? allowed : 1.1 * least);
}

// The fastest that this rank has, or a narrower one where wide vectors would be mostly padding.
static const life_kernel *choose_kernel(const board_draft *draft)
{
    const double least = band_bytes(draft, &kernel_portable, 1);
    for (int i = 0; i < KERNEL_KINDS; i++) {
        const life_kernel *kernel = kernel_find(kernel_name(i));
        if (kernel && is_frugal(draft, band_bytes(draft, kernel, 1), least)) return kernel;
    }
    return &kernel_portable;
}

static bool find_kernel(const char *name, int rank, const life_kernel **kernel,
                        halolife_error *error)
{
    *kernel = kernel_find(name);
    if (*kernel) return true;
    char names[KERNEL_KINDS * 16] = "auto";
    for (int i = 0; i < KERNEL_KINDS; i++) {
        if (strcmp(name, kernel_name(i)) == 0)
            return error_invalid(
                error,
                "the CPU of rank %d can't run the %s kernel; 'halolife info' lists those it can",
                rank, name);
        sprintf(strchr(names, '\0'), i + 1 < KERNEL_KINDS ? ", %s" : " or %s", kernel_name(i));
    }
    return error_invalid(error, "unknown kernel '%s'; use %s", name, names);
}

static double nominal_pace(const board_draft *draft, const life_kernel *kernel)
{
    const backend_spec spec = spec_for(draft, kernel, 1);
    return draft->backend->traits(&spec).rows_per_second / (double)draft->shape.thickest_strip;
}

static int64_t choose_depth(const board_draft *draft, const life_kernel *kernel, double pace)
{
    const board_request *request = draft->request;
    // Thin strips still need some depth, since their time goes into waiting and not into rows.
    int64_t depth =
        min64(USUAL_DEPTH, max64(draft->shape.thinnest_strip / ROWS_PER_DEPTH, USUAL_DEPTH / 4));
    if (request->max_delay) depth = min64(depth, request->max_delay);
    if (request->max_round_seconds > 0)
        depth = (int64_t)fmax(1, fmin((double)depth, request->max_round_seconds * pace));
    double least = band_bytes(draft, kernel, 1);
    while (!is_frugal(draft, band_bytes(draft, kernel, depth), least)) depth--;
    return depth;
}

static board_draft draft_for(const life_board *board, const board_request *request, int rank)
{
    const row_partition *table = &board->partition;
    return (board_draft){request, board->backend, partition_survey(table),
                         range_count(partition_band(table, rank)),
                         partition_strips_in(table, rank)};
}

// Collective. Each rank has its own kernel, but all have one depth.
static bool choose_engine(life_board *board, const board_draft *draft, halolife_error *error)
{
    const board_request *request = draft->request;
    board_facts *facts = &board->facts;
    const life_kernel *kernel = choose_kernel(draft);
    const bool named = request->kernel && strcmp(request->kernel, "auto") != 0;
    if (!error_agree(facts->comm,
                     !named || find_kernel(request->kernel, facts->rank, &kernel, error), error))
        return false;
    facts->kernel = kernel->name;

    const double pace = nominal_pace(draft, kernel);
    double least[] = {pace, (double)(request->halo_depth ? request->halo_depth
                                                         : choose_depth(draft, kernel, pace))};
    if (request->planned_ranks && !request->halo_depth) {
        // Planned bands come in two sizes, of which this rank has the larger and the last the
        // other.
        const board_draft last = draft_for(board, request, request->planned_ranks - 1);
        const life_kernel *its = named ? kernel : choose_kernel(&last);
        least[1] = fmin(least[1], (double)choose_depth(&last, its, nominal_pace(&last, its)));
    }
    ranks_reduce(facts->comm, least, 2, MPI_DOUBLE, MPI_MIN);
    facts->nominal_pace = least[0];
    const int64_t depth =
        min64((int64_t)least[1], min64(draft->shape.thinnest_strip, BOARD_MAX_HALO_DEPTH));
    board->step = facts->halo_depth = depth;
    facts->max_delay = request->max_delay ? request->max_delay : DELAY_IN_DEPTHS * depth;
    board->spec = spec_for(draft, kernel, depth);
    board->traits = board->backend->traits(&board->spec);
    facts->seam_cols = board->traits.seam_cols;
    return facts->max_delay >= depth ||
           error_invalid(error,
                         "a max delay of %" PRId64
                         " would deadlock strips that step by a halo depth of %" PRId64
                         "; the smallest that works is %" PRId64,
                         facts->max_delay, depth, depth);
}

// As the memory allows, and as far as a band that is within the memory bound stays so.
static int64_t most_rows(const life_board *board, const board_draft *draft, double bytes)
{
    double more = fmax(0, board->room.spare_bytes) / board->traits.row_bytes;
    const double slack = (double)draft->rows * bound_for_a_row(draft) + SPARE_BYTES - bytes;
    const double excess = board->traits.row_bytes - bound_for_a_row(draft);
    if (slack >= 0 && excess > 0) more = fmin(more, slack / excess);
    return draft->rows + (int64_t)fmin(more, (double)board->facts.rows);
}

// Collective. All that follows from the partition.
static bool fit_board(life_board *board, const board_request *request, MPI_Comm node,
                      halolife_error *error)
{
    const board_facts *facts = &board->facts;
    const board_draft draft = draft_for(board, request, facts->rank);
    if (!choose_engine(board, &draft, error)) return false;

    char what[256];
    snprintf(what, sizeof what, "a board of %" PRId64 " x %" PRId64 "%s", request->rows,
             request->cols, request->size_remark ? request->size_remark : "");
    const double bytes = band_bytes(&draft, board->spec.kernel, facts->halo_depth);
    memory_demand demand = {what, bytes + (double)request->other_bytes, draft.strips};
    if (request->planned_ranks)
        demand.absent_ranks = (int)divide_up(request->planned_ranks, request->planned_nodes) - 1;
    board->too_large =
        !error_agree(facts->comm, memory_check(node, demand, &board->room, error), error);
    if (board->too_large) return false;
    board->room.spare_bytes -=
        pages_filling_bytes(bytes, draft.strips) + BOARD_PARCELS_BYTES; // a move's own
    const band_peer own = {board->traits.rows_per_second, most_rows(board, &draft, bytes),
                           board->traits.edge_form};
    ranks_gather(facts->comm, &own, sizeof own, board->peers);
    return true;
}

static int ranks_planned(const life_board *board, const board_request *request)
{
    return request->planned_ranks ? request->planned_ranks : board->facts.ranks;
}

// Collective.
static bool try_partition(life_board *board, const board_request *request, MPI_Comm node,
                          const int *threads, bool by_threads, halolife_error *error)
{
    partition_free(&board->partition);
    board->too_large = false;
    const bool made = partition_create(&board->partition, request->rows,
                                       ranks_planned(board, request), threads, by_threads);
    return error_agree(board->facts.comm, made || error_failed(error, "out of memory"), error) &&
           fit_board(board, request, node, error);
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
    facts->crowded = request->crowded;

    int *threads = calloc(ranks_planned(board, request), sizeof *threads);
    board->peers = calloc(facts->ranks, sizeof *board->peers);
    bool ok = error_agree(facts->comm,
                          (threads && board->peers) || error_failed(error, "out of memory"), error);
    if (ok) {
        ranks_gather(facts->comm, &facts->threads, sizeof *threads, threads);
        for (int rank = 0; rank < request->planned_ranks; rank++) threads[rank] = facts->threads;
        bool unequal = false;
        for (int rank = 0; rank < facts->ranks; rank++) unequal |= threads[rank] != threads[0];
        // Equal bands may still fit where a rank lacks the memory for its threads' share. And a
        // caller that keeps its bands may count on equal ones.
        ok = (unequal && !request->keeps_bands &&
              try_partition(board, request, node, threads, true, error)) ||
             try_partition(board, request, node, threads, false, error);
    }
    free(threads);
    return ok;
}
