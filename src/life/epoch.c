// Each strip is an asset of the core clock, and its step is the halo depth.
#include "life/epoch.h"

#include "base/integer.h"
#include "base/mpi/ranks.h"
#include "base/os/marker.h"
#include "base/os/wall.h"

#include <math.h>
#include <omp.h>
#include <sched.h>

static const lane_state state_of[] = {[MARKER_INTERIOR] = LANE_COMPUTING,
                                      [MARKER_EDGES] = LANE_COMPUTING,
                                      [MARKER_HALO_WAIT] = LANE_HALO_WAIT,
                                      [MARKER_CLOCK_WAIT] = LANE_CLOCK_WAIT};

// Adds the time of a statement to one of the sums of `worker`, to its lane, and to one of likwid's
// regions.
#define TIMED(region, seconds, statement)                                                          \
    do {                                                                                           \
        marker_start(region);                                                                      \
        double started = wall_now();                                                               \
        statement;                                                                                 \
        const double ended = wall_now();                                                           \
        (seconds) += ended - started;                                                              \
        lane_add(worker->lane, state_of[region], ended);                                           \
        marker_stop(region);                                                                       \
    } while (0)

// Where the epoch wants the population after that many of its generations, or NULL.
static int64_t *population_slot(const board_epoch *epoch, int64_t generations)
{
    const int64_t since_first = generations - epoch->first_count;
    if (!epoch->populations || since_first < 0 || since_first % epoch->count_every) return NULL;
    return &epoch->populations[since_first / epoch->count_every];
}

// The step that follows `done` generations of the epoch.
static void begin_step(strip_step *step, const board_epoch *epoch, int64_t done, int64_t longest)
{
    step->generations = min64(longest, epoch->generations - done);
    step->is_last = done + step->generations == epoch->generations;
    for (int64_t g = 1; g <= step->generations; g++)
        step->populations[g - 1] = population_slot(epoch, done + g) ? 0 : -1;
}

static void add_populations(const strip_step *step, const board_epoch *epoch, int64_t done)
{
    for (int64_t g = 1; g <= step->generations; g++) {
        int64_t *slot = population_slot(epoch, done + g);
        if (!slot) continue;
#pragma omp atomic // relaxed; the end of the parallel region orders it before the sum over ranks
        *slot += step->populations[g - 1];
    }
}

static void add_work(step_work *sum, step_work work)
{
    sum->computed += work.computed;
    sum->cost += work.cost;
    sum->irregular |= work.irregular;
    sum->swept += work.swept;
    sum->device_seconds += work.device_seconds;
}

// A device works on while its thread is elsewhere. The time of its interiors is thus taken from the
// thread's other times, and a wait counts only as far as the device stood idle in it.
static void count_device_time(board_seconds *spent, board_seconds before, double device_seconds)
{
    double unseen = device_seconds - (spent->interior - before.interior);
    double *const others[] = {&spent->edges, &spent->halo_wait, &spent->clock_wait};
    const double at_first[] = {before.edges, before.halo_wait, before.clock_wait};
    for (int i = 0; i < 3 && unseen > 0; i++) {
        const double taken = fmin(unseen, *others[i] - at_first[i]);
        *others[i] -= taken;
        spent->interior += taken;
        unseen -= taken;
    }
}

static void poll_halos(void *worker)
{
    halo_poll(&((band_worker *)worker)->halos);
}

// Interrupts the interior. Our own edges must have left too, or a neighbour would wait for our
// work. The time until TIMED has `started` is the interior's.
static const strip_edge *const *await_halos(void *context)
{
    band_worker *worker = context;
    strip_halos *halos = &worker->halos;
    double waited = 0;
    marker_stop(MARKER_INTERIOR);
    TIMED(
        MARKER_HALO_WAIT, waited,
        (lane_add(worker->lane, LANE_COMPUTING, started), halo_receive(halos), halo_flush(halos)));
    marker_start(MARKER_INTERIOR);
    worker->seconds.halo_wait += waited;
    worker->seconds.interior -= waited;
    return halos->incoming;
}

static void advance_strip(const life_board *board, int index, const board_epoch *epoch)
{
    band_worker *worker = &board->workers[index];
    life_strip *strip = worker->strip;
    const strip_backend *backend = strip->backend;
    strip_halos *halos = &worker->halos;
    board_seconds *spent = &worker->seconds;
    const board_seconds before = *spent;
    const double device_before = worker->work.device_seconds;
    const thread_times began = wall_thread_times();
    int64_t populations[BOARD_MAX_HALO_DEPTH];
    strip_step step = {.populations = populations,
                       .poll = halo_is_remote(halos) ? poll_halos : NULL,
                       .await_halos = await_halos,
                       .context = worker};

    lane_add_until_now(worker->lane, LANE_OTHER);
    for (int64_t done = 0; done < epoch->generations; done += step.generations) {
        begin_step(&step, epoch, done, board->step);
        step.from = board->generation + done;
        const int64_t target = step.from + step.generations;
        step_work work;

        // 1. Wait for the clock. clock_wait can't fail here, because Life never stops the clock.
        TIMED(MARKER_CLOCK_WAIT, spent->clock_wait, clock_wait(board->clock, index, target));
        // 2. Send the edges.
        TIMED(MARKER_EDGES, spent->edges,
              backend->export_edges(strip, &step, halo_outgoing(halos)));
        TIMED(MARKER_HALO_WAIT, spent->halo_wait, halo_send(halos));
        // 3. Sweep the interior.
        TIMED(MARKER_INTERIOR, spent->interior, backend->sweep_interior(strip, &step));
        // 4. Receive the halos, unless the interior has awaited them, and finish the edges.
        TIMED(MARKER_HALO_WAIT, spent->halo_wait, halo_receive(halos));
        TIMED(MARKER_EDGES, spent->edges,
              work = backend->finish_edges(strip, &step, halos->incoming));
        // 5. Publish the time.
        clock_publish(board->clock, index, target);

        add_populations(&step, epoch, done);
        add_work(&worker->work, work);
    }
    clock_leave(board->clock, index);
    TIMED(MARKER_HALO_WAIT, spent->halo_wait, halo_flush(halos));
    count_device_time(spent, before, worker->work.device_seconds - device_before);
    wall_add_thread_times(&worker->times, began);
    worker->cpu = sched_getcpu();
}

static bool prepare_strips(life_board *board, halolife_error *error)
{
    int team = 0;
    if (board->worker_count == 0) return true;
#pragma omp parallel num_threads(board->worker_count)
    {
        life_strip *strip = board->workers[omp_get_thread_num()].strip;
        strip->backend->prepare(strip);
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
    return error_agree(board->comm, prepare_strips(board, error) && board_check_band(board, error),
                       error);
}

bool epoch_check(life_board *board, halolife_error *error)
{
    if (board_check(board, &board->failure)) return true;
    *error = board->failure;
    return false;
}

bool epoch_run(life_board *board, const board_epoch *epoch, double *ended, halolife_error *error)
{
    const MPI_Comm comm = board->comm;
    const int counts = (int)board_counts_in(epoch);
    for (int i = 0; i < counts; i++) epoch->populations[i] = 0;
    clock_begin(board->clock, board->generation);
    clock_limit(board->clock, board->generation + epoch->generations);
    if (board->worker_count > 0) {
#pragma omp parallel num_threads(board->worker_count)
        advance_strip(board, omp_get_thread_num(), epoch);
    }
    *ended = wall_now();
    board->generation += epoch->generations;

    clock_end(board->clock);
    if (counts) ranks_reduce(comm, epoch->populations, counts, MPI_INT64_T, MPI_SUM);
    const int64_t first = board->generation - epoch->generations + epoch->first_count;
    for (int i = 0; i < counts; i++)
        epoch->populations[i] =
            plan_population(board->plan, first + i * epoch->count_every, epoch->populations[i]);
    const bool ok = epoch_check(board, error);
    const bool alone = !board->balance;
    lanes_add_until_now(board->lanes, alone ? LANE_OTHER : LANE_EPOCH_WAIT);
    return ok;
}
