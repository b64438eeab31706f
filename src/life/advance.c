// Advancing a board: each strip is an asset of the core clock, and its step is the halo depth.
#include "life/band.h"

#include "base/integer.h"
#include "base/marker.h"
#include "base/ranks.h"
#include "base/wall.h"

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

// Where the leg wants the population after that many of its generations, or NULL.
static int64_t *census_slot(const board_leg *leg, int64_t generations)
{
    int64_t since_first = generations - leg->census_first;
    if (!leg->census || since_first < 0 || since_first % leg->census_every) return NULL;
    return &leg->census[since_first / leg->census_every];
}

static void open_census(const strip_sweep *sweep, const board_leg *leg, int64_t done)
{
    for (int64_t g = 1; g <= sweep->generations; g++)
        sweep->census[g - 1] = census_slot(leg, done + g) ? 0 : -1;
}

static void hand_in_census(const strip_sweep *sweep, const board_leg *leg, int64_t done)
{
    for (int64_t g = 1; g <= sweep->generations; g++) {
        int64_t *slot = census_slot(leg, done + g);
        if (!slot) continue;
#pragma omp atomic // relaxed; the end of the parallel region orders it before the sum over ranks
        *slot += sweep->census[g - 1];
    }
}

// Returns the age of the margins, which is the same for all strips.
static int64_t advance_strip(const life_board *board, int index, const board_leg *leg)
{
    band_worker *worker = &board->workers[index];
    life_strip *strip = &worker->strip;
    strip_halos *halos = &worker->halos;
    board_seconds *seconds = &worker->seconds;
    const board_config *config = &board->facts.config;
    int64_t census[BOARD_MAX_HALO_DEPTH], margin_age = board->margin_age;
    strip_sweep sweep = {
        .strip = strip,
        .rule = {config->rule.birth, config->rule.survival},
        .neighbour = {halo_has_neighbour(&halos->side[TOP]),
                      halo_has_neighbour(&halos->side[BOTTOM])},
        .saved = worker->saved,
        .census = census,
        .poll = halo_is_remote(halos) ? halo_poll : NULL,
        .context = halos,
    };

    for (int64_t done = 0; done < leg->generations; done += sweep.generations) {
        sweep.generations = min64(config->halo_depth, leg->generations - done);
        const int64_t target = board->generation + done + sweep.generations;
        const uint64_t *halo[2];
        open_census(&sweep, leg, done);

        // Nothing stops this clock, so the wait always ends in leave to go on.
        TIMED(MARKER_CLOCK_WAIT, seconds->clock_wait, clock_wait(board->clock, index, target));
        if (margin_age + sweep.generations > board->layout.margin) {
            TIMED(MARKER_EDGES, seconds->edges, strip_renew_margins(strip));
            margin_age = 0;
        }
        TIMED(MARKER_HALO_WAIT, seconds->halo_wait, halo_send(halos, strip, sweep.generations));
        TIMED(MARKER_INTERIOR, seconds->interior, sweep_interior(&sweep));
        TIMED(MARKER_HALO_WAIT, seconds->halo_wait, halo_receive(halos, halo));
        TIMED(MARKER_EDGES, seconds->edges, sweep_edges(&sweep, halo));
        clock_publish(board->clock, index, target);

        hand_in_census(&sweep, leg, done);
        margin_age += sweep.generations;
    }
    clock_leave(board->clock, index);
    TIMED(MARKER_HALO_WAIT, seconds->halo_wait, halo_flush(halos));
    return margin_age;
}

// Gets the threads ready. False if OpenMP won't give each strip its own, without which they
// deadlock.
static bool prepare_strips(life_board *board, halolife_error *error)
{
    int team = 0;
    if (board->worker_count == 0) return true;
#pragma omp parallel num_threads(board->worker_count)
    {
        life_strip *strip = &board->workers[omp_get_thread_num()].strip;
        if (strip->edited) strip_renew_margins(strip);
        marker_register_thread();
#pragma omp master
        team = omp_get_num_threads();
    }
    return team == board->worker_count ||
           error_failed(error, "OpenMP gave %d threads where %d are needed", team,
                        board->worker_count);
}

static bool advance_band(life_board *board, const board_leg *leg, halolife_error *error)
{
    const MPI_Comm comm = board->facts.comm;
    const int counts = (int)board_census_count(leg);
    for (int i = 0; i < counts; i++) leg->census[i] = 0;
    clock_begin(board->clock, board->generation);
    clock_limit(board->clock, board->generation + leg->generations);
    if (!error_agree(comm, prepare_strips(board, error), error)) return false; // the common start

    double started = wall_now();
    int64_t margin_age = 0;
    if (board->worker_count > 0) {
#pragma omp parallel num_threads(board->worker_count) reduction(max : margin_age)
        margin_age = advance_strip(board, omp_get_thread_num(), leg);
    }
    double seconds = wall_now() - started;
    board->margin_age = margin_age;
    board->generation += leg->generations;

    clock_end(board->clock);
    ranks_reduce(comm, &seconds, 1, MPI_DOUBLE, MPI_MAX);
    board->evolve_seconds += seconds;
    if (counts) ranks_reduce(comm, leg->census, counts, MPI_INT64_T, MPI_SUM);
    return true;
}

bool board_advance(life_board *board, const board_leg *leg, halolife_error *error)
{
    const int dynamic = omp_get_dynamic();
    omp_set_dynamic(false);
    bool ok = leg->generations == 0 || advance_band(board, leg, error);
    omp_set_dynamic(dynamic);
    return ok;
}

board_seconds board_time_spent(const life_board *board)
{
    double sums[4] = {0};
    for (int i = 0; i < board->worker_count; i++) {
        const board_seconds *own = &board->workers[i].seconds;
        const double parts[] = {own->interior, own->edges, own->halo_wait, own->clock_wait};
        for (int part = 0; part < 4; part++) sums[part] += parts[part] / (double)board->job_workers;
    }
    ranks_reduce(board->facts.comm, sums, 4, MPI_DOUBLE, MPI_SUM);
    return (board_seconds){board->evolve_seconds, sums[0], sums[1], sums[2], sums[3]};
}
