// Inside a board: this rank's band, as one worker for each of its strips. For src/life alone.
#pragma once

#include "life/board.h"
#include "life/halo.h"
#include "sync/clock.h"

typedef struct {
    strip_halos halos;
    life_strip *strip;
    uint8_t *plain; // room for a plain row, in whole words
    board_seconds seconds;
} band_worker;

struct halolife_board {
    board_facts facts;
    row_partition partition;
    const strip_backend *backend;
    void *shared; // the back end's
    int worker_count;
    band_worker *workers;
    sync_clock *clock;
    int64_t generation;
    double evolve_seconds;
};

// A worker's strip, as the partition numbers it.
static inline int band_strip_number(const life_board *board, int worker)
{
    return board->partition.first_strip[board->facts.rank] + worker;
}
