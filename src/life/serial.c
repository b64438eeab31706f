// One strip, which on a torus is its own neighbour.
#include "life/serial.h"

#include "life/kernel_choose.h"

#include <math.h>
#include <stdlib.h>

struct serial_board {
    const board_plan *plan;
    kernel_program *program;
    void *shared;
    life_strip *strip;
    edge_box boxes[2];
    uint8_t *flipped;   // room for a row
    int64_t generation; // since the rows were loaded
};

// The caller checks the memory, as only it knows how many boards there are.
static const board_plan *make_plan(const serial_request *request, halolife_error *error)
{
    const memory_limit none = {INFINITY};
    rank_facts facts = {.threads = 1, .copies = 1, .memory = {none, none, none, INFINITY}};
    device_choice device = request->device ? *request->device : (device_choice){0};
    if (!request->device && !kernel_choose(request->kernel, &facts, error)) return NULL;
    const job_facts job = {1,
                           1,
                           &facts,
                           request->device ? &device : NULL,
                           request->device != NULL,
                           .backends = backends_of_build()};
    const board_request board = {request->rows, request->cols, request->rule, request->torus, 1};
    const board_plan *plan = plan_make(&board, &job, 0, error);
    if (!plan || plan_fits(plan)) return plan;
    *error = plan->misfit;
    plan_free(plan);
    return NULL;
}

bool serial_bytes(const serial_request *request, double *bytes, halolife_error *error)
{
    const board_plan *plan = make_plan(request, error);
    if (!plan) return false;
    const backend_traits *traits = &plan->traits;
    *bytes = (double)plan->rows * traits->row_bytes + traits->strip_bytes + traits->rank_bytes +
             2.0 * (double)traits->edge_bytes;
    plan_free(plan);
    return true;
}

static bool open_backend(serial_board *board, halolife_error *error)
{
    const board_plan *plan = board->plan;
    board->shared = kernel_open_backend(plan, &board->program, error);
    board->flipped = malloc(plan->row_bytes);
    bool ok = board->flipped;
    for (int side = TOP; plan->torus && side <= BOTTOM; side++)
        ok = ok && edge_make_room(&board->boxes[side], plan->traits.edge_bytes / 8);
    return board->shared && (ok || error_no_memory(error));
}

serial_board *serial_create(const serial_request *request, halolife_error *error)
{
    serial_board *board = calloc(1, sizeof *board);
    if ((board || error_no_memory(error)) && (board->plan = make_plan(request, error)) &&
        open_backend(board, error))
        return board;
    serial_destroy(board);
    return NULL;
}

void serial_destroy(serial_board *board)
{
    if (!board) return;
    if (board->strip) board->strip->backend->destroy(board->strip);
    if (board->shared) board->plan->backend->close(board->shared);
    program_destroy(board->program);
    plan_free(board->plan);
    for (int side = TOP; side <= BOTTOM; side++) free(board->boxes[side].edge);
    free(board->flipped);
    free(board);
}

bool serial_load(serial_board *board, const uint8_t *rows, bool resembles, halolife_error *error)
{
    const board_plan *plan = board->plan;
    const row_range all = {0, plan->rows};
    life_strip *old = board->strip;
    board->strip = plan->backend->create(board->shared, all, resembles ? old : NULL);
    if (old) old->backend->destroy(old);
    if (!board->strip) return error_failed(error, BACKEND_REFUSED_MEMORY);
    board->generation = 0;
    board->boxes[TOP].wanted = board->boxes[BOTTOM].wanted = plan->traits.first_kind;
    plan->backend->prepare(board->strip);
    if (!plan_is_flipped(plan, 0)) plan->backend->set_rows(board->strip, all, rows);
    for (int64_t row = 0; plan_is_flipped(plan, 0) && row < plan->rows; row++) {
        plain_flip(board->flipped, rows + row * plan->row_bytes, plan->cols);
        plan->backend->set_rows(board->strip, (row_range){row, row + 1}, board->flipped);
    }
    plan->backend->prepare(board->strip);
    return serial_check(board, error);
}

void serial_get_rows(const serial_board *board, row_range rows, uint8_t *plain)
{
    const board_plan *plan = board->plan;
    plan->backend->get_rows(board->strip, rows, plain);
    if (!plan_is_flipped(plan, board->generation)) return;
    for (int64_t row = rows.first; row < rows.end; row++, plain += plan->row_bytes)
        plain_flip(plain, plain, plan->cols);
}

int64_t serial_population(const serial_board *board)
{
    return plan_population(board->plan, board->generation,
                           board->plan->backend->count(board->strip));
}

int64_t serial_depth(const serial_board *board)
{
    return board->plan->halo_depth;
}

static const strip_edge *const *give_halos(void *halos)
{
    return halos;
}

void serial_step(serial_board *board, int64_t generations, int64_t *populations)
{
    static const strip_edge dead = {EDGE_DEAD};
    const board_plan *plan = board->plan;
    const strip_edge *halos[2] = {&dead, &dead};
    const strip_step step = {generations, populations,      true, NULL, give_halos,
                             halos,       board->generation};
    for (int64_t g = 0; g < generations; g++) populations[g] = min64(populations[g], 0);
    plan->backend->export_edges(board->strip, &step, board->boxes);
    for (int side = TOP; plan->torus && side <= BOTTOM; side++)
        halos[side] = board->boxes[!side].edge;
    plan->backend->sweep_interior(board->strip, &step);
    plan->backend->finish_edges(board->strip, &step, halos);
    for (int side = TOP; plan->torus && side <= BOTTOM; side++)
        board->boxes[side].wanted = halos[side]->wanted;
    for (int64_t g = 0; g < generations; g++)
        if (populations[g] >= 0)
            populations[g] = plan_population(plan, board->generation + g + 1, populations[g]);
    board->generation += generations;
}

bool serial_check(const serial_board *board, halolife_error *error)
{
    return board->plan->backend->check(board->strip, error);
}
