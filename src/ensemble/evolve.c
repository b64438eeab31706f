// halolife_evolve: each thread takes a batch of the boards at a time, or else one board.
#include "base/bits.h"
#include "ensemble/control.h"
#include "ensemble/method.h"
#include "kernels/batch.h"
#include "life/limits.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef struct {
    const halolife_evolve_config *config;
    const halolife_ensemble_control *control;
    serial_request request;
    const life_kernel *kernel;
    board_method method;
    const uint8_t *from;
    uint8_t *to;
    _Atomic int64_t next; // board; relaxed, as the end of the parallel region orders the cells
} evolution;

// Gives how many of the boards from `first` on are this thread's, at most `wanted`.
static int64_t take_boards(evolution *self, int64_t wanted, int64_t *first)
{
    *first = atomic_fetch_add_explicit(&self->next, wanted, memory_order_relaxed);
    return max64(0, min64(wanted, self->config->boards - *first));
}

static bool evolve_batches(evolution *self, halolife_error *error)
{
    const serial_request *request = &self->request;
    const batch_size size = {(int)request->rows, (int)request->cols, request->torus};
    unsigned counts[2];
    const bool mixed = self->method == METHOD_MIXED && rule_has_counts(request->rule, counts);
    kernel_batch *batch = batch_create(self->kernel, kernel_target(self->kernel), size,
                                       mixed ? NULL : &request->rule, error);
    if (!batch) return false;
    for (int slot = 0; mixed && slot < batch_slots(batch); slot++)
        batch_set_terms(batch, slot, batch_terms(counts[0], counts[1]));

    bool ok = true;
    for (int64_t first, count; ok && (count = take_boards(self, batch_slots(batch), &first));) {
        const int64_t at = first * size.rows * size.cols;
        batch_set_cells(batch, self->from + at, (int)count);
        for (int64_t left = self->config->generations;
             (ok = control_go_on(self->control, error)) && left > 0; left--)
            batch_step(batch);
        batch_get_cells(batch, self->to + at, (int)count);
    }
    batch_destroy(batch);
    return ok;
}

static void pack_row(uint8_t *plain, const uint8_t *cells, int64_t cols)
{
    for (; cols >= 8; cols -= 8, cells += 8) *plain++ = pack_byte(cells);
    uint8_t rest[8] = {0};
    if (cols) *plain = pack_byte(memcpy(rest, cells, cols));
}

static void unpack_row(uint8_t *cells, const uint8_t *plain, int64_t cols)
{
    for (; cols >= 8; cols -= 8, cells += 8) unpack_byte(*plain++, cells);
    if (!cols) return;
    uint8_t rest[8];
    unpack_byte(*plain, rest);
    memcpy(cells, rest, cols);
}

static bool evolve_board(const evolution *self, serial_board *board, uint8_t *plain, int64_t index,
                         halolife_error *error)
{
    const int64_t rows = self->request.rows, cols = self->request.cols;
    const int64_t row_bytes = divide_up(cols, 8), at = index * rows * cols;
    for (int64_t y = 0; y < rows; y++)
        pack_row(plain + y * row_bytes, self->from + at + y * cols, cols);
    if (!control_go_on(self->control, error) || !serial_load(board, plain, false, error))
        return false;
    int64_t uncounted[BOARD_MAX_HALO_DEPTH];
    memset(uncounted, -1, serial_depth(board) * sizeof *uncounted);
    for (int64_t left = self->config->generations; left > 0; left -= serial_depth(board)) {
        if (!control_go_on(self->control, error)) return false;
        serial_step(board, min64(left, serial_depth(board)), uncounted);
    }
    serial_get_rows(board, (row_range){0, rows}, plain);
    for (int64_t y = 0; y < rows; y++)
        unpack_row(self->to + at + y * cols, plain + y * row_bytes, cols);
    return serial_check(board, error);
}

static bool evolve_singly(evolution *self, halolife_error *error)
{
    serial_board *board = serial_create(&self->request, error);
    uint8_t *plain = malloc(self->request.rows * divide_up(self->request.cols, 8));
    bool ok = board && (plain || error_no_memory(error));
    for (int64_t index; ok && take_boards(self, 1, &index);)
        ok = evolve_board(self, board, plain, index, error);
    free(plain);
    serial_destroy(board);
    return ok;
}

static bool check_config(const halolife_evolve_config *config, halolife_error *error)
{
    if (config->boards < 0)
        return error_invalid(error, "there can't be %" PRId64 " boards", config->boards);
    return (config->generations >= 0 && config->generations <= BOARD_MAX_GENERATION) ||
           error_invalid(error, "boards can advance by 0 to %" PRId64 " generations, not %" PRId64,
                         BOARD_MAX_GENERATION, config->generations);
}

// Gives the threads, or 0 if it fails.
static int plan_evolution(evolution *self, halolife_error *error)
{
    const halolife_evolve_config *config = self->config;
    const serial_request *request = &self->request;
    double bytes;
    int threads = control_threads(self->control, config->boards, error);
    if (!threads || !check_config(config, error) ||
        (config->rule && !rule_parse(config->rule, &self->request.rule, error)) ||
        !serial_bytes(request, &bytes, error))
        return 0;
    const double boards = (double)max64(1, config->boards) / threads;
    self->method = method_choose(self->kernel,
                                 (board_workload){config->rows, config->cols, config->generations,
                                                  boards, boards, rule_is_life_like(request->rule),
                                                  rule_is_conway(request->rule)});
    bytes += (double)config->rows * (double)divide_up(config->cols, 8);
    if (self->method != METHOD_SINGLE) {
        bytes =
            (double)batch_bytes(self->kernel, (batch_size){(int)config->rows, (int)config->cols});
        threads = control_threads(
            self->control, divide_up(config->boards, (int64_t)64 * self->kernel->lanes), error);
    }
    return control_check_memory(threads, threads * bytes, error) ? threads : 0;
}

bool halolife_evolve(const halolife_evolve_config *config, const uint8_t *from, uint8_t *to,
                     const halolife_ensemble_control *control, halolife_error *error)
{
    evolution self = {config,
                      control,
                      {config->rows, config->cols, RULE_CONWAY, config->torus},
                      method_find_kernel(NULL, error),
                      .from = from};
    self.to = to;
    const int threads = plan_evolution(&self, error);
    if (!threads) return false;
    bool ok = true;
#pragma omp parallel num_threads(threads)
    {
        halolife_error cause;
        if (!(self.method == METHOD_SINGLE ? evolve_singly : evolve_batches)(&self, &cause)) {
#pragma omp critical(evolve_error)
            ok = false, *error = cause;
        }
    }
    return ok;
}
