// What holds a strip's cells and advances them. Nobody else reads its memory.
//
// Rows are numbered over the whole board, and go in and out as plain rows (see board.h). Calls on
// one strip come from one thread at a time; calls on different strips may run at once.
//
// Any call can fail, as on a device. The strip then does nothing more, but still takes every call,
// so that no neighbour waits for it in vain. `check` tells afterwards.
#pragma once

#include "base/error.h"
#include "kernels/kernel.h"
#include "kernels/rule.h"
#include "life/device.h"
#include "life/partition.h"
#include "life/profile.h"

// Whether the strips of backend_skipping may be tiled.
typedef enum { TILES_NEVER, TILES_AT_WILL, TILES_ONLY } tile_use;

// What all strips of a rank have in common.
typedef struct {
    int64_t cols;
    life_rule rule;
    bool torus;
    int64_t depth;                // the most generations in a step
    const life_kernel *kernel;    // for the CPU
    int strips;                   // how many
    const device_choice *device;  // or else NULL
    bool alone;                   // the board is one strip, with no neighbour
    bool owns_stderr, every_cell; // as in board_request
    tile_use tiles;
    bool sparse;         // the strips begin tiled, if they may
    int64_t tile_budget; // with TILES_ONLY: the bytes that they have together
} backend_spec;

// What can be told before anything is made.
typedef struct {
    double row_bytes, strip_bytes, rank_bytes; // of memory, at most: for each of these
    double rows_per_second;                    // that a slow worker advances by a generation
    int64_t edge_row_bytes;                    // in the back end's own form; a multiple of 8
    // The most that an edge takes in brief, or 0. With no edge_row_bytes, only its room at first.
    int64_t brief_bytes;
    int edge_form;     // strips with the same number can read each other's own form
    int64_t seam_cols; // it splits its work every so many columns, so --verify looks there
    struct {
        double row_bytes, fixed_bytes; // of its memory, at most: for each row, and once
        int64_t most_rows;             // however much memory there is
    } device;
} backend_traits;

enum { BACKEND_PLAIN_EDGES = 0 }; // the edge_form of a back end that has none of its own

// What lies beyond a side of a strip. Edges between unlike strips are plain rows in whole words.
typedef enum { BEYOND_BORDER, BEYOND_ALIKE, BEYOND_UNLIKE } strip_beyond;

static inline int64_t backend_plain_edge_bytes(int64_t cols)
{
    return 8 * divide_up(cols, 64);
}

// The rows next to a side of a strip, as they travel to its neighbour.
typedef struct {
    void *bytes;
    int64_t rows;        // the step's generations, or 0 if the edge is dead or in brief
    int64_t brief_words; // if not 0, the edge is as life/tiled/brief.h has it
    int64_t room;        // of `bytes`, in an edge that is to be filled in
} strip_edge;

// Lets such an edge take that many bytes, and keeps those that it has. False if memory runs out.
bool backend_grow_edge(strip_edge *edge, int64_t bytes);

typedef struct {
    int64_t generations; // at most the spec's depth, and the rows of any strip
    // census[g - 1] >= 0 asks for the population after g generations, which is added to it.
    int64_t *census;
    void (*poll)(void *context); // to call now and then during the interior, if not NULL
    void *context;
} strip_step;

typedef struct {
    double busy_seconds; // in the interiors
    double peak_bytes;   // of its memory
} device_usage;

typedef struct strip_backend strip_backend;

// The first member of each back end's own struct.
typedef struct {
    const strip_backend *backend;
    row_range rows;
} life_strip;

// Rows of the board, counted from the strip's first.
static inline row_range backend_own_rows(const life_strip *strip, row_range rows)
{
    return (row_range){rows.first - strip->rows.first, rows.end - strip->rows.first};
}

// What only backend_skipping has.
typedef struct {
    // As create, for a strip that is to replace `old`, and is dense or tiled as that is.
    life_strip *(*create_like)(const life_strip *old, row_range rows, halolife_error *error);
    // These are called through the functions of their names below.
    byte_range (*get_stretch)(const life_strip *strip, int64_t row, int64_t from, uint8_t *plain);
    int64_t (*next_live_row)(const life_strip *strip, row_range rows);
    bool (*is_tiled)(const life_strip *strip);
    double (*cost)(const life_strip *strip);
    // For a tiled strip: spreads an even profile's cost as it really lies, and sets the rest.
    void (*shape_profile)(const life_strip *strip, strip_profile *profile);
} skipping_calls;

struct strip_backend {
    backend_traits (*traits)(const backend_spec *spec);

    // What a rank's strips share. NULL if it fails; close takes NULL.
    void *(*open)(const backend_spec *spec, halolife_error *error);
    void (*close)(void *shared);

    // An empty strip that has yet to take up its memory. NULL if it fails.
    life_strip *(*create)(void *shared, row_range rows, const strip_beyond beyond[2],
                          halolife_error *error);
    void (*destroy)(life_strip *strip);

    // From the thread that will advance it, before the first step and again after cells were set.
    // Takes up the memory, and does what would otherwise slow that step.
    void (*settle)(life_strip *strip);
    bool (*check)(const life_strip *strip, halolife_error *error);

    void (*set_rows)(life_strip *strip, row_range rows, const uint8_t *plain);
    void (*get_rows)(const life_strip *strip, row_range rows, uint8_t *plain);
    void (*set_cells)(life_strip *strip, int64_t row, int64_t col, int64_t count); // to life
    int64_t (*count)(const life_strip *strip);
    row_range (*live_rows)(const life_strip *strip);     // no cell outside them is alive
    row_range (*occupied_rows)(const life_strip *strip); // likewise, but may look at all cells
    double (*workload)(const life_strip *strip); // that a generation computes, in whole rows

    // For a move. drop_rows gives back the memory of rows that will never be read again. adopt_rows
    // takes rows, perhaps none, from a strip of the same rank, drops them there, and goes on with
    // that strip's steps. Several threads may get, drop and adopt different rows of one strip.
    void (*drop_rows)(life_strip *strip, row_range rows);
    void (*adopt_rows)(life_strip *strip, life_strip *from, row_range rows);

    // A step is these three, and all strips of a board take the same steps. The first fills in the
    // edges for the neighbours. The second advances what needs nothing from them; a device may
    // return while that goes on. The third gets their edges, and advances the rest.
    void (*export_edges)(life_strip *strip, const strip_step *step, strip_edge edges[2]);
    void (*sweep_interior)(life_strip *strip, const strip_step *step);
    void (*finish_edges)(life_strip *strip, const strip_step *step, const strip_edge halos[2]);

    // Where this step's halo at a side may arrive during the interior, which spares finish_edges
    // the copying of it. NULL if there is no such place.
    void *(*halo_place)(const life_strip *strip, const strip_step *step, int side);

    // For a device, and else NULL. Waits until its work is done, and tells of all of it so far.
    device_usage (*drain)(const life_strip *strip);

    const skipping_calls *skips; // or NULL
};

// The first of these rows that may have life, or else their end.
int64_t backend_next_live_row(const life_strip *strip, row_range rows);

// As board_get_stretch.
byte_range backend_get_stretch(const life_strip *strip, int64_t cols, int64_t row, int64_t from,
                               uint8_t *plain);

// A tiled strip has no interior: it does all of a step in finish_edges.
static inline bool backend_is_tiled(const life_strip *strip)
{
    return strip->backend->skips && strip->backend->skips->is_tiled(strip);
}

// The time of a generation in the last step, as that of so many dense rows.
double backend_cost(const life_strip *strip);
strip_profile backend_profile(const life_strip *strip);

// For the back ends. The first is NULL, and the second is apart from what other threads write.
void *backend_refuse_memory(halolife_error *error);
void *backend_allocate_apart(size_t bytes);

// The wavefront, in life/dense.
extern const strip_backend backend_dense;

// That, and the tiles of life/tiled wherever they are faster, in life/skipping.
extern const strip_backend backend_skipping;

// A band on an OpenCL device, in life/opencl.
extern const strip_backend backend_opencl;

#ifndef BOARD_BACKEND // the module for SimGrid has the dense one with a meter on it
#define BOARD_BACKEND(every_cell) ((every_cell) ? &backend_dense : &backend_skipping)
#endif
