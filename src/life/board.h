// A Life board spread over ranks (bands) and their threads (strips).
//
// Cells go in and out as plain rows, which are PBM's: the first cell is the top bit of the first
// byte, 1 is alive, and a row is padded to a whole byte. Padding is ignored on the way in and is
// zero on the way out. Rows are numbered over the whole board.
//
// One thread calls these functions, outside any parallel region; they start the others.
#pragma once

#include "base/mpi/ranks.h"
#include "kernels/kernel.h"
#include "kernels/rule.h"
#include "life/device.h"
#include "life/limits.h"
#include "life/live.h"
#include "life/partition.h"

#include <stddef.h>

enum { BOARD_PARCELS_BYTES = 4 << 20 }; // of a rank's buffers for rows that move, or two rows each

// Tags on the board's communicator: 0 and 1 are the halos', and moves take all from theirs on.
enum { BOARD_GATHER_TAG = 2, BOARD_FILE_TAG, BOARD_COPY_TAG, BOARD_MOVE_TAG };

typedef struct halolife_board life_board;

typedef struct {
    int64_t rows, cols;
    life_rule rule;
    bool torus;
    int threads;         // of this rank; ranks may differ
    bool oversubscribed; // threads outnumber the CPUs that they run on, so waiting must not spin
    const char *kernel;  // of this rank; NULL or "auto": the fastest that it can run
    int device;          // with DEVICE_KERNEL: its number, or DEVICE_IN_TURN. It takes one thread
    int64_t halo_depth;  // 0: chosen. Cut down to the thinnest strip
    int64_t max_delay;   // 0: chosen. Less than a given halo depth is refused
    int64_t generation;  // at which the board starts
    bool balance;        // rows move from slow workers to fast ones
    bool every_cell;     // is computed; otherwise what is empty or has settled is skipped
    // If not 0, the board will be filled with a pattern that lies in about so many tiles. It then
    // takes memory only for those, and may be larger than all its cells would allow.
    double pattern_tiles;
    bool unbounded;    // it stands for the infinite plane, and may be too vast for board_digest
    bool stays_sparse; // that pattern won't fill the board, so tiles are the safer form
    bool keeps_bands;  // if so, each board_advance ends with the bands where they were
    bool owns_stderr;  // no other thread writes to it, so a device's compiler may be kept from it
    // For the check of memory: what the caller needs in each rank besides, and NULL or what a
    // refusal should say about the size.
    int64_t other_bytes;
    const char *size_remark;
    // For board_foresee in a job of one rank: if not 0, the plan is for so many ranks of its kind.
    int planned_ranks, planned_nodes;
} board_request;

// Whether a pattern in so many tiles leaves most of a board empty; not if there is no pattern.
static inline bool board_is_mostly_empty(int64_t rows, int64_t cols, double pattern_tiles)
{
    return pattern_tiles > 0 &&
           pattern_tiles * TILE_SIDE * TILE_SIDE < (double)rows * (double)cols / 16;
}

// What came of it. None of this changes while the board lives.
typedef struct {
    MPI_Comm comm;
    int rank, ranks;
    int64_t rows, cols;
    size_t row_bytes; // of a plain row
    life_rule rule;
    bool torus;
    int threads;
    bool oversubscribed;
    const char *kernel; // of this rank, like the threads
    bool on_device;
    device_choice device; // if so
    int devices;          // that the whole job uses
    bool skips;           // the job's CPUs do
    bool only_tiles;      // all cells wouldn't fit in memory, so the live ones may outgrow it
    int64_t halo_depth, max_delay;
    int64_t seam_cols;   // this rank's work is split every so many columns
    double nominal_pace; // a cautious guess at the generations per second
} board_facts;

// The most threads that make a band of that size faster.
int64_t board_useful_threads(int64_t rows, int64_t cols);

// The kernels that a request can name, fastest first.
enum { BOARD_KERNELS = KERNEL_KINDS + 1 };

static inline const char *board_kernel_name(int kind)
{
    return kind == 0 ? DEVICE_KERNEL : kernel_name(kind - 1);
}

// Collective; `node` has the ranks of `comm` that are on this rank's node. An empty board, or NULL
// on all ranks, as when it wouldn't fit in memory.
life_board *board_create(MPI_Comm comm, MPI_Comm node, const board_request *request,
                         halolife_error *error);
void board_destroy(life_board *board); // collective; takes NULL
const board_facts *board_describe(const life_board *board);
int64_t board_generation(const life_board *board);

// How a board would begin.
typedef struct {
    board_facts facts;             // without a communicator
    int first_strip, strips;       // of this rank, or of all planned ranks
    int64_t least_rows, most_rows; // of any rank
    double rank_bytes, node_bytes; // the most memory that any needs
    double device_bytes;           // that this rank needs on its device
    bool fits;
    halolife_error misfit; // if not, board_create's refusal
} board_forecast;

// Collective. Chooses and refuses as board_create does, but takes no memory for cells, and a lack
// of it is no refusal.
bool board_foresee(MPI_Comm comm, MPI_Comm node, const board_request *request,
                   board_forecast *forecast, halolife_error *error);

// These two may change in board_advance.
const row_partition *board_partition(const life_board *board);
row_range board_band(const life_board *board); // this rank's, which may be empty

// No cell of one of this rank's strips is alive outside these rows.
row_range board_live_rows(const life_board *board, int strip);

// Collective. As the clock's functions of these names, for the strips' clocks.
bool board_check_trace(const life_board *board, const char *directory, halolife_error *error);
bool board_trace(life_board *board, const char *directory, halolife_error *error);
bool board_flush_trace(life_board *board, halolife_error *error);
void board_end_trace(life_board *board);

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

// A stretch of generations that all ranks begin and end together.
typedef struct {
    int64_t generations;
    // If census is not NULL, census[i] gets the whole board's population, on every rank, after
    // census_first + i * census_every generations of this epoch; 1 <= census_first.
    int64_t census_first, census_every;
    int64_t *census;
    int64_t later; // generations that are expected to follow, for which moving rows may pay
} board_epoch;

static inline int64_t board_census_count(const board_epoch *epoch)
{
    if (!epoch->census || epoch->census_first > epoch->generations) return 0;
    return (epoch->generations - epoch->census_first) / epoch->census_every + 1;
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

// How this rank's workers have done.
typedef struct {
    board_seconds seconds;
    double slowest, fastest; // worker, in rows per second of computing; 0 if none had work
    double updates;          // of cells, that they have really computed
    bool lacks_tiles;        // they were to skip, but tiles would take too much memory
    double device_bytes;     // the most that it has had on its device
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
board_moves board_count_moves(const life_board *board);

// Collective, with the result on every rank.
int64_t board_population(const life_board *board);
uint64_t board_digest(const life_board *board);
