// Each strip is an asset of the core clock, and its step is the halo depth.
#include "life/epoch.h"

#include "base/integer.h"
#include "base/mpi/ranks.h"
#include "base/os/marker.h"
#include "base/os/wall.h"

#include <math.h>
#include <omp.h>

// Adds the time of a statement to one of the worker's sums and to one of likwid's regions.
#define TIMED(region, seconds, statement)                                                          \
    do {                                                                                           \
        marker_start(region);                                                                      \
        double started = wall_now();                                                               \
        statement;                                                                                 \
        (seconds) += wall_now() - started;                                                         \
        marker_stop(region);                                                                       \
    } while (0)

// Where the epoch wants the population after that many of its generations, or NULL.
static int64_t *census_slot(const board_epoch *epoch, int64_t generations)
{
    int64_t since_first = generations - epoch->census_first;
    if (!epoch->census || since_first < 0 || since_first % epoch->census_every) return NULL;
    return &epoch->census[since_first / epoch->census_every];
}

static void open_census(const strip_step *step, const board_epoch *epoch, int64_t done)
{
    for (int64_t g = 1; g <= step->generations; g++)
        step->census[g - 1] = census_slot(epoch, done + g) ? 0 : -1;
}

static void hand_in_census(const strip_step *step, const board_epoch *epoch, int64_t done)
{
    for (int64_t g = 1; g <= step->generations; g++) {
        int64_t *slot = census_slot(epoch, done + g);
        if (!slot) continue;
#pragma omp atomic // relaxed; the end of the parallel region orders it before the sum over ranks
        *slot += step->census[g - 1];
    }
}

// A device works on while its thread is elsewhere. The time of its interiors is thus taken from the
// thread's other times, and a wait counts only as far as the device stood idle in it.
static void wait_for_device(band_worker *worker, board_seconds before)
{
    board_seconds *spent = &worker->seconds;
    device_usage usage;
    TIMED(MARKER_INTERIOR, spent->interior, usage = worker->strip->backend->drain(worker->strip));
    double unseen =
        usage.busy_seconds - worker->device_seconds - (spent->interior - before.interior);
    worker->device_seconds = usage.busy_seconds;
    double *const others[] = {&spent->edges, &spent->halo_wait, &spent->clock_wait};
    const double at_first[] = {before.edges, before.halo_wait, before.clock_wait};
    for (int i = 0; i < 3 && unseen > 0; i++) {
        const double taken = fmin(unseen, *others[i] - at_first[i]);
        *others[i] -= taken;
        spent->interior += taken;
        unseen -= taken;
    }
}

// Tiles need the halos first. Our own edges must have left, or a neighbour would wait for our work.
static void advance_tiles(band_worker *worker, const strip_step *step)
{
    life_strip *strip = worker->strip;
    strip_halos *halos = &worker->halos;
    TIMED(MARKER_HALO_WAIT, worker->seconds.halo_wait, (halo_receive(halos), halo_flush(halos)));
    TIMED(MARKER_INTERIOR, worker->seconds.interior,
          strip->backend->finish_edges(strip, step, halos->incoming));
    worker->was_tiled = true;
}

static void advance_strip(const life_board *board, int index, const board_epoch *epoch)
{
    band_worker *worker = &board->workers[index];
    life_strip *strip = worker->strip;
    const strip_backend *backend = strip->backend;
    strip_halos *halos = &worker->halos;
    board_seconds *spent = &worker->seconds;
    const board_seconds before = *spent;
    int64_t census[BOARD_MAX_HALO_DEPTH];
    strip_step step = {
        .census = census, .poll = halo_is_remote(halos) ? halo_poll : NULL, .context = halos};

    for (int64_t done = 0; done < epoch->generations; done += step.generations) {
        step.generations = min64(board->step, epoch->generations - done);
        const int64_t target = board->generation + done + step.generations;
        open_census(&step, epoch, done);

        // 1. Wait for the clock. Nothing stops it, so the wait always ends in leave to go on.
        TIMED(MARKER_CLOCK_WAIT, spent->clock_wait, clock_wait(board->clock, index, target));
        // 2. Send the edges.
        TIMED(MARKER_EDGES, spent->edges,
              backend->export_edges(strip, &step, halo_outgoing(halos)));
        void *const places[] = {backend->halo_place(strip, &step, TOP),
                                backend->halo_place(strip, &step, BOTTOM)};
        TIMED(MARKER_HALO_WAIT, spent->halo_wait, halo_send(halos, step.generations, places));
        // Rows that die in this sweep are computed all the same.
        const double rows_before = backend_is_tiled(strip) ? 0 : backend->workload(strip);
        if (backend_is_tiled(strip)) {
            advance_tiles(worker, &step);
        } else {
            // 3. Sweep the interior.
            TIMED(MARKER_INTERIOR, spent->interior, backend->sweep_interior(strip, &step));
            // 4. Receive the halos, and finish the edges.
            TIMED(MARKER_HALO_WAIT, spent->halo_wait, halo_receive(halos));
            TIMED(MARKER_EDGES, spent->edges, backend->finish_edges(strip, &step, halos->incoming));
        }
        // 5. Publish the time.
        clock_publish(board->clock, index, target);

        hand_in_census(&step, epoch, done);
        worker->work += backend_cost(strip) * (double)step.generations;
        worker->computed += fmax(rows_before, backend->workload(strip)) * (double)step.generations;
    }
    clock_leave(board->clock, index);
    TIMED(MARKER_HALO_WAIT, spent->halo_wait, halo_flush(halos));
    if (backend->drain) wait_for_device(worker, before);
}

static bool prepare_strips(life_board *board, halolife_error *error)
{
    int team = 0;
    if (board->worker_count == 0) return true;
#pragma omp parallel num_threads(board->worker_count)
    {
        life_strip *strip = board->workers[omp_get_thread_num()].strip;
        strip->backend->settle(strip);
        marker_register_thread();
#pragma omp master
        team = omp_get_num_threads();
    }
    return team == board->worker_count ||
           error_failed(error, "OpenMP gave %d threads where %d are needed", team,
                        board->worker_count);
}

bool epoch_prepare(life_board *board, halolife_error *error)
{
    return error_agree(board->facts.comm,
                       prepare_strips(board, error) && board_check_band(board, error), error);
}

bool epoch_run(life_board *board, const board_epoch *epoch, double *ended, halolife_error *error)
{
    const MPI_Comm comm = board->facts.comm;
    const int counts = (int)board_census_count(epoch);
    for (int i = 0; i < counts; i++) epoch->census[i] = 0;
    clock_begin(board->clock, board->generation);
    clock_limit(board->clock, board->generation + epoch->generations);
    if (board->worker_count > 0) {
#pragma omp parallel num_threads(board->worker_count)
        advance_strip(board, omp_get_thread_num(), epoch);
    }
    *ended = wall_now();
    board->generation += epoch->generations;

    clock_end(board->clock);
    if (counts) ranks_reduce(comm, epoch->census, counts, MPI_INT64_T, MPI_SUM);
    return board_check(board, error);
}
