// Two-state cellular automata on a board that is spread over the ranks of a communicator.
//
// Each rank holds a band of whole rows. Rows are numbered over the whole board, and travel as in a
// binary PBM: (cols + 7) / 8 bytes each, the first cell in the top bit, 1 for alive.
//
// A function that fails returns false or NULL and fills in `error`. A collective one must be called
// by all ranks with the same arguments, and gives them all the same outcome. Use a board from one
// thread at a time, outside any OpenMP parallel region.
#ifndef HALOLIFE_LIFE_H
#define HALOLIFE_LIFE_H

#include <halolife/error.h>
#include <halolife/version.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct halolife_board halolife_board;

// Only the size is needed: zero gives the others their defaults.
typedef struct {
    int64_t rows, cols;
    // In any of Golly's notations for 3 x 3 cells, such as "B36/S23" or "B2-a/S12", or a usual name
    // such as "HighLife"; by default B3/S23. B0 needs a torus, whose rows are the true cells.
    const char *rule;
    bool torus; // by default the border is dead
    // Of this rank; by default 1. More need MPI_THREAD_SERIALIZED, or on one rank
    // MPI_THREAD_FUNNELED.
    int threads;
} halolife_board_config;

// Collective. An empty board. Refuses one that wouldn't fit in memory, and ranks that differ in
// their version of the library or in anything but their threads.
halolife_board *halolife_board_create(MPI_Comm comm, const halolife_board_config *config,
                                      halolife_error *error);

// The same, with this rank's band on an OpenCL device: that of this number, as 'halolife info'
// lists them, or if it is negative, the node's devices in turn. The rank then has one thread. Other
// ranks may call halolife_board_create instead, and stay on their CPUs.
//
// Once a device has failed, so does each call that depends on it. The population is then -1 and
// the digest 0, and halolife_board_advance gives the cause, also for 0 generations.
halolife_board *halolife_board_create_on_device(MPI_Comm comm, const halolife_board_config *config,
                                                int device, halolife_error *error);

// Collective; takes NULL.
void halolife_board_destroy(halolife_board *board);

// This rank's rows, for as long as the board lives. Bands differ by at most one row, and some are
// empty if the ranks outnumber the rows. But on a board with devices, faster ranks get more.
void halolife_board_band(const halolife_board *board, int64_t *first, int64_t *count);

// Both fail for rows outside this rank's band. A row's padding is ignored, and comes back as zero.
bool halolife_board_set_rows(halolife_board *board, int64_t first, int64_t count,
                             const uint8_t *rows, halolife_error *error);
bool halolife_board_get_rows(const halolife_board *board, int64_t first, int64_t count,
                             uint8_t *rows, halolife_error *error);

// Collective. Many generations in one call are several times faster than one in each.
bool halolife_board_advance(halolife_board *board, int64_t generations, halolife_error *error);

// Collective. It is on at first: rows then move from slow workers to fast ones within a call of
// halolife_board_advance, and are back in their bands when it returns. This changes no cell.
bool halolife_board_set_balance(halolife_board *board, bool on, halolife_error *error);

// Collective. The digest is the one that the halolife program prints as 16 hex digits.
int64_t halolife_board_population(const halolife_board *board);
uint64_t halolife_board_digest(const halolife_board *board);

#ifdef __cplusplus
}
#endif

#endif
