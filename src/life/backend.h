// What holds a strip's cells and advances them. Nobody else reads its memory.
//
// Rows are numbered over the whole board, and go in and out as plain rows (see board.h). Calls on
// one strip come from one thread at a time; calls on different strips may run at once.
//
// Any call can fail, as on a device. The strip then does nothing more, but still takes every call,
// so that no neighbour waits for it in vain. `check` tells afterwards.
#pragma once

#include "base/error.h"
#include "kernels/program.h"
#include "life/device.h"
#include "life/edge.h"
#include "life/partition.h"

// What all strips of a rank have in common.
typedef struct {
    int64_t rows, cols;
    life_rule rule;
    bool torus;
    int64_t depth;                // the most generations in a step
    int strips;                   // how many
    bool alone;                   // the board is one strip, with no neighbour
    const life_kernel *kernel;    // for a CPU
    const device_choice *device;  // or else NULL
    bool every_cell, owns_stderr; // as in board_request
    bool sparse;                  // the strips begin nearly empty, and skip empty space
    int64_t budget;               // the bytes that they may take for live cells, together
    kernel_program *program; // the rule, compiled for the kernel; `open` may add routines to it
} backend_spec;

// What the planner needs to know. It may depend on no more of the kernel than its lanes and rate.
typedef struct {
    double row_bytes, strip_bytes, rank_bytes; // of the host's memory, at most: for each of these
    bool sparse_only;       // it takes none for rows, and keeps to the budget instead
    bool changes_storage;   // a strip may copy itself into new memory during a run
    int64_t edge_bytes;     // the most in an edge's words; with sparse_only, their room at first
    int first_kind;         // of edge, until a neighbour has asked for one; by default plain
    double rows_per_second; // that a slow worker advances by a generation
    int64_t seam_cols;      // it splits its work every so many columns, so --verify looks there
    struct {
        double row_bytes, fixed_bytes; // of its memory, at most: for each row, and once
        int64_t most_rows;             // however much memory there is
    } device;
} backend_traits;

typedef struct {
    int64_t generations; // at most the spec's depth, and the rows of any strip
    // populations[g - 1] >= 0 asks for the population after g generations, which is added to it.
    int64_t *populations;
    bool is_last; // of its epoch, so no work may be left running after it
    // sweep_interior calls these with the context: `poll` now and then, unless it is NULL, and
    // `await_halos` if it can't begin without the halos.
    void (*poll)(void *context);
    const strip_edge *const *(*await_halos)(void *context);
    void *context;
    int64_t from; // the generation at which it begins
} strip_step;

// What a step came to. The first two are in whole rows times generations.
typedef struct {
    double computed;
    double cost;           // its time, as that of so many dense rows
    bool irregular;        // its time depends on where the cells lie, and not only on their number
    double swept;          // all cell updates made: in halos, margins and padding too
    double device_seconds; // in interiors that ran beside the calling thread, since the last step
} step_work;

enum { PROFILE_PARTS = 16 };

// Where a strip's work lies, for the balance.
typedef struct {
    float parts[PROFILE_PARTS]; // its live rows in equal parts: what each costs, in dense rows
    float rebuilding;           // what a move costs it, as a multiple of copying all its rows
} strip_profile;

typedef struct strip_backend strip_backend;

// The first member of each back end's own struct.
typedef struct {
    const strip_backend *backend;
    const backend_spec *spec;
    row_range rows;
    bool has_neighbour[2]; // at the TOP and the BOTTOM; without one the border is dead
    double device_bytes;   // the most that its rank has had on a device
} life_strip;

struct strip_backend {
    backend_traits (*traits)(const backend_spec *spec);

    // What a rank's strips share, with a copy of the spec. NULL if it fails; close takes NULL.
    void *(*open)(const backend_spec *spec, halolife_error *error);
    void (*close)(void *shared);
    circuit_use (*circuit)(const void *shared);

    // An empty strip that has yet to take up its memory, or NULL if there is none. In a move, `old`
    // is the strip that it is to replace; otherwise NULL.
    life_strip *(*create)(void *shared, row_range rows, const life_strip *old);
    void (*destroy)(life_strip *strip);

    // From the thread that will advance it, at the start of each board_advance and after a move.
    // Takes up the memory, and does what would otherwise slow the first step.
    void (*prepare)(life_strip *strip);
    bool (*check)(const life_strip *strip, halolife_error *error);

    void (*set_rows)(life_strip *strip, row_range rows, const uint8_t *plain);
    void (*set_cells)(life_strip *strip, int64_t row, int64_t col, int64_t count); // to life
    void (*get_rows)(const life_strip *strip, row_range rows, uint8_t *plain);
    // As board_get_stretch.
    byte_range (*get_stretch)(const life_strip *strip, int64_t row, int64_t from, uint8_t *plain);
    int64_t (*count)(const life_strip *strip);
    // Those of these rows outside which no cell is alive, as far as it knows without looking.
    row_range (*live_rows)(const life_strip *strip, row_range rows);
    row_range (*occupied_rows)(const life_strip *strip); // likewise, but may look at all cells

    // For a move. drop_rows gives back the memory of rows that will never be read again, in whole
    // pages or lines of tiles. adopt_rows takes rows, perhaps none, from a strip of the same rank,
    // drops them there, and goes on with that strip's steps. Several threads may get, drop and
    // adopt different rows of one strip.
    strip_profile (*profile)(const life_strip *strip);
    void (*drop_rows)(life_strip *strip, row_range rows);
    void (*adopt_rows)(life_strip *strip, life_strip *from, row_range rows);

    // A step is these three, and all strips of a board take the same steps. The first fills in the
    // edges for the neighbours. The second advances what needs nothing from them; a device may
    // return while that goes on. The third gets their edges, and advances the rest.
    void (*export_edges)(life_strip *strip, const strip_step *step, edge_box boxes[2]);
    void (*sweep_interior)(life_strip *strip, const strip_step *step);
    step_work (*finish_edges)(life_strip *strip, const strip_step *step,
                              const strip_edge *const halos[2]);
};

#define BACKEND_REFUSED_MEMORY "the system refused the memory for the board"

enum { BACKEND_DROP_ROWS = 48 }; // drop_rows may keep so many rows at each end

// The back ends that a build has, each from its folder in life/backends. The tiled and the adaptive
// one may both be NULL. backends/all.c defines the function, and smpi/backend.c for a simulation.
typedef struct {
    const strip_backend *dense, *tiled, *adaptive, *device;
} backend_set;

backend_set backends_of_build(void);

static inline row_range backend_live_rows(const life_strip *strip)
{
    return strip->backend->live_rows(strip, strip->rows);
}

// The first of these rows that may have life, or else their end.
static inline int64_t backend_next_live_row(const life_strip *strip, row_range rows)
{
    const row_range live = strip->backend->live_rows(strip, rows);
    return range_count(live) ? live.first : rows.end;
}
