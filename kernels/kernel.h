// The kernels: rows in, rows out. They know nothing of boards, threads or ranks.
//
// Layout. A strided row is `vectors` vectors of `lanes` 64-bit words, aligned to a vector. Its
// cells are cut into 64 * lanes segments of `vectors` cells, and each segment runs through the same
// bit of all the vectors. A cell's left and right neighbours are thus in the adjacent vectors, and
// only the row's two ends need a shift. Consecutive segments take consecutive lanes, which makes
// that shift two instructions.
#pragma once

#include "kernels/circuit/circuit.h"
#include "kernels/tile.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    KERNEL_MAX_LANES = 8,
    KERNEL_MAX_VECTORS = 32,
    KERNEL_MAX_WORDS = KERNEL_MAX_LANES * KERNEL_MAX_VECTORS,
    KERNEL_PLAIN_SLACK = 8, // bytes after a plain row that pack may read and unpack may write
};

typedef struct {
    int word, bit;
} kernel_place;

// Where a strided row keeps cell x.
static inline kernel_place kernel_locate(int lanes, int vectors, int x)
{
    int segment = x / vectors;
    return (kernel_place){x % vectors * lanes + segment % lanes, segment / lanes};
}

typedef struct {
    int vectors;
    bool wraps;        // a row's two ends are neighbours; otherwise the cells beyond them are dead
    kernel_place wall; // a cell that is dead in every new row; word -1 if there is none
    // If not 0, the vectors are a panel of a batch with this width (see batch_kernel.h), and the
    // two members above are unused.
    int batch_width;
    bool inverts; // the new cells of a batch, which is how it runs a rule with B0
} kernel_shape;

// A loop that was compiled for one circuit and one shape, and that runs `rounds` >= 1 times.
typedef void machine_code(uint64_t *rows, int64_t rounds);

// A routine's loops. Those for rows go by the direction, and those for tiles by the height of the
// window's part. From CODE_TWICE on, a round takes two rows, or a tile through two generations.
enum { CODE_DOWN, CODE_UP, CODE_TWICE = TILE_WINDOW / TILE_PART, CODE_FORMS = 2 * CODE_TWICE };

// What takes cells from an even generation to the next, or from an odd one. In a batch, the two
// differ only in the plane that they read.
typedef struct {
    rule_table table;
    const life_circuit *circuit; // NULL in the reference
    bool is_conway;
    machine_code *code[CODE_FORMS]; // all NULL if the circuit runs in C
} kernel_phase;

// A rule as a kernel runs it, on tiles or on rows of one shape. See program.h.
typedef struct {
    kernel_phase phases[2];
    kernel_shape shape;
} kernel_routine;

static inline bool routine_alternates(const kernel_routine *routine)
{
    return routine->shape.batch_width ||
           !table_equal(&routine->phases[0].table, &routine->phases[1].table);
}

// For i from 0 to count - 1, in that order, overwrites row i with the next state of row i + 1.
// Row i starts at rows + i * pitch. The pitch is a row's words, or minus that to go up the board.
typedef void kernel_step(const kernel_routine *routine, int64_t generation, uint64_t *rows,
                         ptrdiff_t pitch, int64_t count);

// Between a strided row and the same cells as a plain row, which starts at a byte's top bit.
typedef void kernel_pack(uint64_t *row, const uint8_t *plain, int vectors);
typedef void kernel_unpack(uint8_t *plain, const uint64_t *row, int vectors);

// The live cells of `count` rows that are also set in the row `mask`.
typedef int64_t kernel_count(const uint64_t *rows, ptrdiff_t pitch, int64_t count, int vectors,
                             const uint64_t *mask);

// The window of the middle one of nine tiles, which are given column by column. False if it is
// all dead.
typedef bool kernel_gather(tile_window *window, const tile_cells *const around[9]);

// One pass, as tile.h describes it. Without TILE_ALIVE, it need not write the tile.
typedef unsigned kernel_advance(const kernel_routine *routine, tile_cells *next,
                                const tile_window *window, tile_pass *pass);

typedef struct code_target code_target;
typedef struct batch_kernel batch_kernel;

typedef struct {
    const char *name;
    int lanes;
    double nominal_rate; // cell updates/s that a slow core reaches with B3/S23; for planning only
    double tile_cost;    // of a cell update in a tile, over that of one in a strided row
    kernel_step *step;
    kernel_pack *pack;
    kernel_unpack *unpack;
    kernel_count *count;
    kernel_gather *gather;
    kernel_advance *advance;
    const batch_kernel *batch; // NULL in the reference
} life_kernel;

extern const life_kernel kernel_avx512, kernel_avx2, kernel_neon, kernel_portable, kernel_reference;

// The kernels' names, fastest first, whether or not they run here.
enum { KERNEL_KINDS = 5 };
const char *kernel_name(int kind);

// The kernel of that name, or NULL if this CPU or this build lacks it.
const life_kernel *kernel_find(const char *name);

// The instruction set in which to write code for that kernel on this CPU, or NULL if there is none.
const code_target *kernel_target(const life_kernel *kernel);
