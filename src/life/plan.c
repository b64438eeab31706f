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

// What the choices depend on, and the same on all ranks.
typedef struct {
    int64_t thinnest, thickest; // strip, in rows
    int64_t most_strips;        // in a rank
    int64_t band_rows;          // of the largest band
} job_shape;

static job_shape survey(const board_facts *facts, int strips)
{
    int64_t most[] = {strips ? -(facts->band_rows / strips) : -BOARD_MAX_SIDE,
                      strips ? divide_up(facts->band_rows, strips) : 0, strips, facts->band_rows};
    ranks_reduce(facts->comm, most, 4, MPI_INT64_T, MPI_MAX);
    return (job_shape){-most[0], most[1], most[2], most[3]};
}

static bool check_config(const board_facts *facts, halolife_error *error)
{
    const board_config *config = &facts->config;
    if (config->rows < 1 || config->cols < 1 || max64(config->rows, config->cols) > BOARD_MAX_SIDE)
        return error_invalid(
            error, "a board has 1 to %" PRId64 " rows and columns, not %" PRId64 " x %" PRId64,
            BOARD_MAX_SIDE, config->rows, config->cols);
    if (config->threads < 1 || config->threads > BOARD_MAX_THREADS)
        return error_invalid(error, "a rank has 1 to %d threads, not %d", BOARD_MAX_THREADS,
                             config->threads);
    if (config->threads > omp_get_thread_limit())
        return error_invalid(error, "%d threads are more than OMP_THREAD_LIMIT, which is %d",
                             config->threads, omp_get_thread_limit());
    if (config->threads > 1 && omp_get_active_level() >= omp_get_max_active_levels())
        return error_invalid(error, "OpenMP won't start threads here; see OMP_MAX_ACTIVE_LEVELS");
    int level;
    MPI_Query_thread(&level);
    if (config->threads > 1 &&
        level < (facts->ranks > 1 ? MPI_THREAD_SERIALIZED : MPI_THREAD_FUNNELED))
        return error_invalid(
            error,
            "%d threads need %s, which MPI_Init_thread didn't provide; use one thread in each rank "
            "(--threads 1) and more ranks, or an MPI that supports threads",
            config->threads, facts->ranks > 1 ? "MPI_THREAD_SERIALIZED" : "MPI_THREAD_FUNNELED");
    return true;
}

static double band_bytes(const board_layout *layout, int64_t rows, int64_t strips, int64_t depth)
{
    int64_t spare_rows = 4 * depth + halo_buffer_rows(depth) + sweep_saved_rows(depth);
    return (double)(rows + strips * spare_rows) * (double)layout_row_bytes(layout) +
           (double)layout_table_bytes(layout);
}

static double largest_band_bytes(const board_config *config, job_shape shape,
                                 const life_kernel *kernel, int64_t depth)
{
    board_layout layout = layout_plan(kernel, config->cols, config->torus, depth);
    return band_bytes(&layout, shape.band_rows, shape.most_strips, depth);
}

// Where even `least` is over the memory bound, a few percent more are not worth a slower run.
static bool is_frugal(const board_config *config, job_shape shape, double bytes, double least)
{
    double allowed = 1.25 / 8 * (double)shape.band_rows * (double)config->cols + SPARE_BYTES;
    return bytes <= (least <= allowed ? allowed : 1.1 * least);
}

void plan_usable_kernels(MPI_Comm comm, const life_kernel *usable[KERNEL_KINDS])
{
    int everywhere[KERNEL_KINDS];
    for (int i = 0; i < KERNEL_KINDS; i++) everywhere[i] = kernel_find(kernel_names[i]) != NULL;
    ranks_reduce(comm, everywhere, KERNEL_KINDS, MPI_INT, MPI_MIN);
    for (int i = 0; i < KERNEL_KINDS; i++)
        usable[i] = everywhere[i] ? kernel_find(kernel_names[i]) : NULL;
}

// The fastest that all ranks have, or a narrower one where wide vectors would be mostly padding.
static const life_kernel *choose_kernel(const board_facts *facts, job_shape shape)
{
    const board_config *config = &facts->config;
    const life_kernel *usable[KERNEL_KINDS];
    plan_usable_kernels(facts->comm, usable);
    double least = largest_band_bytes(config, shape, &kernel_portable, 1);
    for (int i = 0; i < KERNEL_KINDS; i++)
        if (usable[i] &&
            is_frugal(config, shape, largest_band_bytes(config, shape, usable[i], 1), least))
            return usable[i];
    return &kernel_portable;
}

static bool find_kernel(const board_facts *facts, const life_kernel **kernel, halolife_error *error)
{
    const char *name = facts->config.kernel;
    *kernel = kernel_find(name);
    if (*kernel) return true;
    for (int i = 0; i < KERNEL_KINDS; i++)
        if (strcmp(name, kernel_names[i]) == 0)
            return error_invalid(
                error,
                "the CPU of rank %d can't run the %s kernel; 'halolife info' lists those it can",
                facts->rank, name);
    return error_invalid(
        error, "unknown kernel '%s'; use auto, avx512, avx2, neon, portable or reference", name);
}

static int64_t choose_depth(const board_facts *facts, job_shape shape, const life_kernel *kernel)
{
    const board_config *config = &facts->config;
    // Thin strips still need some depth, since their time goes into waiting and not into rows.
    int64_t depth = min64(USUAL_DEPTH, max64(shape.thinnest / ROWS_PER_DEPTH, USUAL_DEPTH / 4));
    if (config->max_delay) depth = min64(depth, config->max_delay);
    if (config->max_round_seconds > 0) {
        double generations_per_second =
            facts->nominal_rate / (double)config->rows / (double)config->cols;
        depth = (int64_t)fmax(
            1, fmin((double)depth, config->max_round_seconds * generations_per_second));
    }
    double least = largest_band_bytes(config, shape, kernel, 1);
    while (!is_frugal(config, shape, largest_band_bytes(config, shape, kernel, depth), least))
        depth--;
    return depth;
}

static double nominal_rate(const board_config *config, job_shape shape, const life_kernel *kernel)
{
    board_layout layout = layout_plan(kernel, config->cols, config->torus, 1);
    const life_rule conway = RULE_CONWAY;
    bool tuned = config->rule.birth == conway.birth && config->rule.survival == conway.survival;
    double strip_cells = 8.0 * (double)layout_row_bytes(&layout) * (double)shape.thickest;
    return kernel->nominal_rate / (tuned ? 1 : 3) / strip_cells * (double)config->rows *
           (double)config->cols;
}

bool plan_board(board_facts *facts, int strips, board_layout *layout, halolife_error *error)
{
    board_config *config = &facts->config;
    if (!error_agree(facts->comm, check_config(facts, error), error)) return false;
    job_shape shape = survey(facts, strips);

    const life_kernel *kernel = choose_kernel(facts, shape);
    const bool named = config->kernel && strcmp(config->kernel, "auto") != 0;
    if (!error_agree(facts->comm, !named || find_kernel(facts, &kernel, error), error))
        return false;
    // Halos travel in the kernel's own layout.
    const shared_setting same_kernel = {"--kernel", agree_text(kernel->name)};
    if (!agree_on(facts->comm, &same_kernel, 1, error)) return false;
    config->kernel = kernel->name;
    facts->nominal_rate = nominal_rate(config, shape, kernel);

    int64_t depth = config->halo_depth ? config->halo_depth : choose_depth(facts, shape, kernel);
    config->halo_depth = depth = min64(depth, min64(shape.thinnest, BOARD_MAX_HALO_DEPTH));
    if (!config->max_delay) config->max_delay = DELAY_IN_DEPTHS * depth;
    if (config->max_delay < depth)
        return error_invalid(error,
                             "a max delay of %" PRId64
                             " would deadlock strips that step by a halo depth of %" PRId64
                             "; the smallest that works is %" PRId64,
                             config->max_delay, depth, depth);

    *layout = layout_plan(kernel, config->cols, config->torus, depth);
    char what[256];
    snprintf(what, sizeof what, "a board of %" PRId64 " x %" PRId64 "%s", config->rows,
             config->cols, config->size_remark ? config->size_remark : "");
    double bytes = band_bytes(layout, facts->band_rows, strips, depth);
    return memory_check(facts->comm, bytes + (double)config->other_bytes, strips, what, error);
}
