// Inside a board: this rank's band, as one worker for each of its strips. For src/life alone.
#pragma once

#include "base/mpi/spin.h"
#include "base/os/wall.h"
#include "life/board.h"
#include "life/halo.h"

typedef struct {
    strip_halos halos;
    life_strip *strip;
    uint8_t *plain;      // room for a plain row, in whole words
    timeline_lane *lane; // or NULL
    board_seconds seconds;
    step_work work;         // of all its steps
    thread_times times;     // of its thread, in those
    double compute_at_move; // its seconds of computing when rows last moved
    int cpu;                // on which the last one ended
} band_worker;

typedef struct band_balance band_balance;

struct halolife_board {
    const board_plan *plan;
    MPI_Comm comm;
    row_partition partition; // as the rows lie now
    kernel_program *program; // or NULL
    void *shared;            // the back end's

    int worker_count;
    band_worker *workers;
    spin_ban *spin_ban;
    sync_clock *clock;
    lane_set lanes;
    int64_t generation;
    int64_t step; // the halo depth, or the thinnest strip's rows while those are fewer
    double compile_seconds, evolve_seconds;
    halolife_error failure; // of a back end in an advance, in all ranks alike

    band_balance *balance; // NULL if there is only one strip
    bool balancing;
    board_moves moves;
    double longest_compute; // board_longest_compute, when rows last moved
};

// A worker's strip, as the partition numbers it.
static inline int band_strip_number(const life_board *board, int worker)
{
    return board->partition.first_strip[board->plan->rank] + worker;
}

typedef struct {
    double work, seconds; // its cost in dense rows times generations, and the time spent computing
} worker_effort;

static inline worker_effort band_effort(const band_worker *worker)
{
    return (worker_effort){worker->work.cost, worker->seconds.interior + worker->seconds.edges};
}
