// A Life board spread over ranks (bands) and their threads (strips).
//
// Cells go in and out as plain rows, which are PBM's: the first cell is the top bit of the first
// byte, 1 is alive, and a row is padded to a whole byte. Padding is ignored on the way in and is
// zero on the way out. Rows are numbered over the whole board.
//
// The strips store the cells that differ from the rule's background (see kernels/rule/rule.h).
// Rows, soups, populations and digests are the true cells, except on the plane, where they are the
// stored ones as in Golly. Stretches, live rows, live words and board_set_cells always have stored
// cells.
//
// One thread calls these functions, outside any parallel region; they start the others.
#pragma once

#include "base/mpi/ranks.h"
#include "life/kernel_choose.h"
#include "life/limits.h"
#include "life/live.h"
#include "life/plan/plan.h"
#include "sync/clock.h"

// Tags on the board's communicator: 0 and 1 are the halos', and moves take all from theirs on.
enum { BOARD_GATHER_TAG = 2, BOARD_FILE_TAG, BOARD_COPY_TAG, BOARD_MOVE_TAG };

typedef struct halolife_board life_board;

// Collective; `node` has the ranks of `comm` that are on this rank's node. Surveys the machine and
// calls plan_make, but takes no memory for cells. NULL on all ranks, or else for plan_free.
const board_plan *board_make_plan(MPI_Comm comm, MPI_Comm node, const board_request *request,
                                  halolife_error *error);

// Collective. A board that stores no cell, by that plan, which must outlive it. NULL on all ranks
// if it fails, as when the plan doesn't fit.
life_board *board_create(MPI_Comm comm, MPI_Comm node, const board_plan *plan,
                         halolife_error *error);
void board_destroy(life_board *board); // collective; takes NULL

const board_plan *board_get_plan(const life_board *board);
MPI_Comm board_comm(const life_board *board);
int64_t board_generation(const life_board *board);
void board_set_generation(life_board *board, int64_t generation); // before it is first advanced

// Whether its true cells are now the opposite of the stored ones.
bool board_is_flipped(const life_board *board);

// These two may change in board_advance.
const row_partition *board_partition(const life_board *board);
row_range board_band(const life_board *board); // this rank's, which may be empty

// No cell of one of this rank's strips is alive outside these rows.
row_range board_live_rows(const life_board *board, int strip);

sync_clock *board_clock(const life_board *board); // of which the strips are the assets

// From now on, board_advance records what each of this rank's workers does in one of these.
void board_set_lanes(life_board *board, lane_set lanes);

// Rows of this rank's band, row_bytes apart. Calls for different strips' rows may run at once.
void board_set_rows(life_board *board, int64_t first, int64_t count, const uint8_t *rows);
void board_get_rows(const life_board *board, int64_t first, int64_t count, uint8_t *rows);

// The first stretch of such a row in which cells may be alive and that ends after byte `from`, or
// {0, 0}. It begins at a multiple of 8 bytes, and is written to its place in the plain row.
byte_range board_get_stretch(const life_board *board, int64_t row, int64_t from, uint8_t *plain);

// The first row of this rank's band from that one on that may have life, or else the band's end.
int64_t board_next_live_row(const life_board *board, int64_t row);

// As live_read, for a cursor whose rows are in this rank's band. Less than `room` means the end.
int64_t board_read_live(const life_board *board, live_cursor *cursor, live_word *words,
                        int64_t room);

// Brings `count` cells of one row of this rank's band to life, from column `col` on.
void board_set_cells(life_board *board, int64_t row, int64_t col, int64_t count);

// Fills this rank's band with a soup that depends on seed, density and position alone.
void board_fill_soup(life_board *board, uint64_t seed, double density);

// Makes the true cells of this rank's band dead, on a board that stores none.
void board_clear(life_board *board);

// Generations that all ranks begin and end together.
typedef struct {
    int64_t generations;
    // If `populations` is not NULL, its entry i gets the whole board's population, on every rank,
    // after first_count + i * count_every generations of this epoch; 1 <= first_count.
    int64_t first_count, count_every;
    int64_t *populations;
    int64_t later; // generations that are expected to follow, for which moving rows may pay
} board_epoch;

static inline int64_t board_counts_in(const board_epoch *epoch)
{
    if (!epoch->populations || epoch->first_count > epoch->generations) return 0;
    return (epoch->generations - epoch->first_count) / epoch->count_every + 1;
}

// Up to `length` generations of an epoch, after `done` of them.
board_epoch board_part_of_epoch(const board_epoch *epoch, int64_t done, int64_t length);

typedef struct {
    double evolve; // wall time from a common start until the slowest strip is done
    double interior, edges, halo_wait, clock_wait; // means over strips
} board_seconds;

typedef struct {
    int64_t count, rows; // those that changed their strip, each time anew
    double seconds;      // of evolve, on this rank: moving, and deciding whether to
} board_moves;

// How one worker has done. What isn't known, as in a simulation, is NaN.
typedef struct {
    int rank, cpu; // the CPU on which it last ran, or -1
    int64_t rows;  // that it has now
    struct {
        double compute, wait, cpu;
    } seconds;
    double cpu_share; // of its time, in which its thread ran or slept, and so lacked no CPU
    double updates;   // of its own cells, without those that it skipped
    double swept;     // those, and the updates of halos, margins and padding
    double speed;     // `swept` in a second of computing; 0 if its work doesn't tell
} board_worker_work;

// How this rank's workers have done.
typedef struct {
    board_seconds seconds;
    double device_bytes; // the most that it has had on its device
    circuit_use circuit; // all zero if it has no worker
    double compile_seconds;
} board_rank_work;

// Collective. Fails if OpenMP withholds threads or a back end fails. The cells are then not to be
// trusted.
bool board_advance(life_board *board, const board_epoch *epoch, halolife_error *error);

// A device can fail in any call, and tiles can run out of memory. The cells then read as dead. So
// ask these before anything that was read is stored or shown. The first is collective, and the
// second is for this rank's band.
bool board_check(const life_board *board, halolife_error *error);
bool board_check_band(const life_board *board, halolife_error *error);

// On all ranks alike, between calls of board_advance.
void board_set_balance(life_board *board, bool on);

// Summed over the epochs so far. The first is collective, and is for the whole job.
board_seconds board_time_spent(const life_board *board);
double board_evolve_seconds(const life_board *board); // of that
board_rank_work board_own_work(const life_board *board);
board_worker_work board_work_of(const life_board *board, int thread); // one may have no strip
board_moves board_count_moves(const life_board *board);

// Collective. The most seconds that a worker has computed from one move of rows to the next, summed
// over the run. No network could make it shorter. The largest total wouldn't tell that, since a
// move changes which worker the others wait for.
double board_longest_compute(const life_board *board);

// Collective, with the result on every rank.
int64_t board_population(const life_board *board);
int64_t board_count_stored(const life_board *board);
uint64_t board_digest(const life_board *board);
