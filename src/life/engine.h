// A rank's kernel and the job's halo depth, where a request leaves them open.
#pragma once

#include "life/band.h"

enum {
    ENGINE_SPARE_BYTES = 32 << 20, // of the 64 MB that a rank may use beyond 1.25 bits a cell
    ENGINE_DEVICE_DEPTHS = 8,      // a device is fastest at a multiple of this
};

static inline double engine_row_bound(int64_t cols)
{
    return 1.25 / 8 * (double)cols;
}

// Such a board takes memory for its live cells, which is far from the most that it could.
static inline bool engine_is_mostly_empty(const board_request *request)
{
    return board_is_mostly_empty(request->rows, request->cols, request->pattern_tiles);
}

// The host's memory for a band of so many rows, at most.
double engine_host_bytes(const backend_spec *spec, const backend_traits *traits, int64_t rows);

// The rows per second of one of this rank's threads, before there is a partition.
double engine_guess_speed(const life_board *board, const board_request *request);

// Collective. Given a board's partition, fills in its spec and traits, and the facts that follow.
bool engine_choose(life_board *board, const board_request *request, halolife_error *error);
