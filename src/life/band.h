// Inside a board: this rank's band, as one worker for each thread. For src/life alone.
#pragma once

#include "life/board.h"
#include "life/halo.h"
#include "sync/clock.h"

typedef struct {
    strip_halos halos;
    life_strip strip;
    uint64_t *saved; // for its sweeps
    uint8_t *plain;  // room for a plain row, in whole words; the same memory, free between legs
    board_seconds seconds;
} band_worker;

struct halolife_board {
    board_facts facts;
    board_layout layout;
    int worker_count; // the threads, or the band's rows if those are fewer
    band_worker *workers;
    int64_t job_workers;
    MPI_Datatype row;
    sync_clock *clock;
    int64_t generation;
    int64_t margin_age; // generations since all strips last renewed their margins
    double evolve_seconds;
};
