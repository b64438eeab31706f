// Inside a board: this rank's band, as one worker for each of its strips. For src/life alone.
#pragma once

#include "base/mpi/spin.h"
#include "base/os/memory.h"
#include "life/board.h"
#include "life/halo.h"
#include "life/peer.h"
#include "sync/clock.h"

typedef struct {
    strip_halos halos;
    strip_beyond beyond[2];
    life_strip *strip;
    uint8_t *plain; // room for a plain row, in whole words
    board_seconds seconds;
    double work;           // its cost in dense rows times generations, which the balance shares out
    double computed;       // the rows that it has really computed, times generations
    bool was_tiled;        // at some time
    double device_seconds; // that its device was busy, up to the last epoch
} band_worker;

typedef struct band_balance band_balance;

struct halolife_board {
    board_facts facts;
    row_partition partition;
    band_peer *peers;
    memory_room room; // without what a move itself takes
    bool too_large;   // plan_board refused it only for the memory or the device that it lacks here
    bool only_planned;
    tile_use tiles;      // that the plan tries for, in all ranks alike
    double device_bytes; // that the plan needs on this rank's device

    const strip_backend *backend;
    backend_spec spec;
    backend_traits traits;
    void *shared; // the back end's

    int worker_count;
    band_worker *workers;
    spin_ban *spin_ban;
    sync_clock *clock;
    int64_t generation, first_generation;
    int64_t step; // the halo depth, or the thinnest strip's rows while those are fewer
    double evolve_seconds;
    halolife_error spoilt; // by a device that failed in an advance, in all ranks alike

    band_balance *balance; // NULL if there is only one strip
    bool balancing, keeps_bands;
    board_moves moves;
};

// A worker's strip, as the partition numbers it.
static inline int band_strip_number(const life_board *board, int worker)
{
    return board->partition.first_strip[board->facts.rank] + worker;
}

typedef struct {
    double work, seconds;
} worker_effort;

static inline worker_effort band_effort(const band_worker *worker)
{
    return (worker_effort){worker->work, worker->seconds.interior + worker->seconds.edges};
}
