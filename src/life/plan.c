#include "life/plan.h"

#include "base/agree.h"
#include "base/integer.h"
#include "base/memory.h"
#include "base/ranks.h"
#include "life/halo.h"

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

// Collective.
static bool divide_rows(const board_facts *facts, row_partition *partition, halolife_error *error)
{
    int *threads = malloc(facts->ranks * sizeof *threads);
    bool ok = error_agree(facts->comm, threads || error_failed(error, "out of memory"), error);
    if (ok) ranks_gather(facts->comm, &facts->threads, sizeof *threads, threads);
    ok = ok && error_agree(facts->comm,
                           partition_create(partition, facts->rows, facts->ranks, threads) ||
                               error_failed(error, "out of memory"),
                           error);
    free(threads);
    return ok;
}

static backend_spec spec_for(const board_request *request, const life_kernel *kernel, int64_t depth)
{
    return (backend_spec){request->cols, request->rule, request->torus, depth, kernel};
}

static double band_bytes(const strip_backend *backend, backend_spec spec, int64_t rows,
                         int64_t strips)
{
    const backend_traits traits = backend->traits(&spec);
    const double buffers =
        (double)(halo_buffer_rows(spec.depth) * traits.edge_row_bytes + divide_up(spec.cols, 8));
    return (double)rows * traits.row_bytes + (double)strips * (traits.strip_bytes + buffers) +
           traits.rank_bytes;
}

static double largest_band_bytes(const board_draft *draft, const life_kernel *kernel, int64_t depth)
{
    return band_bytes(draft->backend, spec_for(draft->request, kernel, depth),
                      draft->shape.largest_band, draft->shape.most_strips);
}

// Where even `least` is over the memory bound, a few percent more are not worth a slower run.
static bool is_frugal(const board_draft *draft, double bytes, double least)
{
    double cells = (double)draft->shape.largest_band * (double)draft->request->cols;
    double allowed = 1.25 / 8 * cells + SPARE_BYTES;
    return bytes <= (least <= allowed ? allowed : 1.1 * least);
}

void plan_usable_kernels(MPI_Comm comm, const life_kernel *usable[KERNEL_KINDS])
{
    int everywhere[KERNEL_KINDS];
    for (int i = 0; i < KERNEL_KINDS; i++) everywhere[i] = kernel_find(kernel_name(i)) != NULL;
    ranks_reduce(comm, everywhere, KERNEL_KINDS, MPI_INT, MPI_MIN);
    for (int i = 0; i < KERNEL_KINDS; i++)
        usable[i] = everywhere[i] ? kernel_find(kernel_name(i)) : NULL;
}

// The fastest that all ranks have, or a narrower one where wide vectors would be mostly padding.
static const life_kernel *choose_kernel(const board_draft *draft, MPI_Comm comm)
{
    const life_kernel *usable[KERNEL_KINDS];
    plan_usable_kernels(comm, usable);
    double least = largest_band_bytes(draft, &kernel_portable, 1);
    for (int i = 0; i < KERNEL_KINDS; i++)
        if (usable[i] && is_frugal(draft, largest_band_bytes(draft, usable[i], 1), least))
            return usable[i];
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
    const backend_spec spec = spec_for(draft->request, kernel, 1);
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
    double least = largest_band_bytes(draft, kernel, 1);
    while (!is_frugal(draft, largest_band_bytes(draft, kernel, depth), least)) depth--;
    return depth;
}

// Collective.
static bool choose_engine(const board_draft *draft, board_facts *facts, backend_spec *spec,
                          halolife_error *error)
{
    const board_request *request = draft->request;
    const life_kernel *kernel = choose_kernel(draft, facts->comm);
    const bool named = request->kernel && strcmp(request->kernel, "auto") != 0;
    if (!error_agree(facts->comm,
                     !named || find_kernel(request->kernel, facts->rank, &kernel, error), error))
        return false;
    // Halos travel in the kernel's own layout.
    const shared_setting same_kernel = {"--kernel", agree_text(kernel->name)};
    if (!agree_on(facts->comm, &same_kernel, 1, error)) return false;
    facts->kernel = kernel->name;
    facts->nominal_pace = nominal_pace(draft, kernel);

    int64_t depth = request->halo_depth ? request->halo_depth
                                        : choose_depth(draft, kernel, facts->nominal_pace);
    facts->halo_depth = depth =
        min64(depth, min64(draft->shape.thinnest_strip, BOARD_MAX_HALO_DEPTH));
    facts->max_delay = request->max_delay ? request->max_delay : DELAY_IN_DEPTHS * depth;
    *spec = spec_for(request, kernel, depth);
    facts->seam_cols = draft->backend->traits(spec).seam_cols;
    return facts->max_delay >= depth ||
           error_invalid(error,
                         "a max delay of %" PRId64
                         " would deadlock strips that step by a halo depth of %" PRId64
                         "; the smallest that works is %" PRId64,
                         facts->max_delay, depth, depth);
}

bool plan_board(const board_request *request, MPI_Comm node, const strip_backend *backend,
                board_facts *facts, row_partition *partition, backend_spec *spec,
                halolife_error *error)
{
    if (!error_agree(facts->comm, check_request(request, facts->ranks, error), error)) return false;
    facts->rows = request->rows;
    facts->cols = request->cols;
    facts->row_bytes = divide_up(request->cols, 8);
    facts->rule = request->rule;
    facts->torus = request->torus;
    facts->threads = request->threads;
    facts->crowded = request->crowded;
    if (!divide_rows(facts, partition, error)) return false;
    const board_draft draft = {request, backend, partition_survey(partition)};
    if (!choose_engine(&draft, facts, spec, error)) return false;

    char what[256];
    snprintf(what, sizeof what, "a board of %" PRId64 " x %" PRId64 "%s", request->rows,
             request->cols, request->size_remark ? request->size_remark : "");
    const int strips = partition_strips_in(partition, facts->rank);
    const double bytes =
        band_bytes(backend, *spec, range_count(partition_band(partition, facts->rank)), strips);
    return error_agree(
        facts->comm, memory_check(node, bytes + (double)request->other_bytes, strips, what, error),
        error);
}
