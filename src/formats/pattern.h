// One pass over a Life file of any format, without MPI and without a board.
//
// Cells have Golly's coordinates, x to the right and y downwards. Those of a pattern that states
// no position count from its own top-left corner.
#pragma once

#include "files/source.h"
#include "formats/grid.h"
#include "formats/rle_header.h"
#include "formats/snapshot_header.h"

// Far enough from INT64_MAX that a few coordinates and sizes can be added unchecked.
// It must stay above 10^18 plus two boards' sides, which files from the first release can state.
#define PATTERN_MAX_COORDINATE INT64_C(2000000000000000000)
enum { MACROCELL_MAX_LEVEL = 60, MACROCELL_MAX_NODES = 1 << 24 };

// What the user should know about a file that could still be read.
enum { INPUT_MAX_WARNINGS = 4 };
typedef struct {
    int count;
    char lines[INPUT_MAX_WARNINGS][sizeof(halolife_error)];
} input_warnings;

// A rectangle, without its right and bottom edges. An empty one is all zero.
typedef struct {
    int64_t left, top, right, bottom;
} pattern_box;

typedef struct {
    life_rule rule;
    life_grid grid;
    int64_t generation;
    bool positioned;       // the file gives the cells' coordinates
    bool lacks_header;     // RLE without its "x = ..." line
    bool centred_by_cells; // as in MCell, whatever size is stated
    int64_t width, height; // as stated or drawn, dead cells included. May be wrong, or 0
    pattern_box live;      // the true extent, with sides of at most BOARD_MAX_SIDE
    double run_tiles;      // roughly, the tiles that its runs touch; only in a pass without a sink
    bool is_pbm;
    snapshot_header snapshot; // of a PBM
    rle_header rle;           // of RLE
    uint64_t live_digest;     // of an RLE checkpoint
    bool raster_skipped;      // a PBM's cells weren't read, so `live` is the whole picture
    int64_t tree_bytes;       // that a pass holds in memory, for a macrocell's nodes
    uint32_t checksum;        // of the file's bytes, to tell that two passes read the same
    input_warnings warnings;
} pattern_facts;

// Takes the live cells of rows top <= y < bottom, in no particular order.
typedef struct {
    int64_t top, bottom;
    void *context;
    void (*run)(void *context, int64_t x, int64_t y, int64_t count);
    // A PBM comes in plain rows instead, whose first cell is at x.
    void (*row)(void *context, int64_t x, int64_t y, const uint8_t *bits, int64_t bytes);
} pattern_sink;

typedef struct {
    bool any_rule;      // the user gives the rule, so the file's needn't be one that we compute
    bool skip_raster;   // stop after the header of an uncompressed P4; not with a feed
    pattern_sink sink;  // zeroed, it takes nothing
    source_feed feed;   // unless zeroed, it replaces the file, whose path is then only a name
    void (*poll)(void); // NULL, or called for each buffer, as for a watchdog
} pattern_pass;

bool pattern_read(const char *path, const pattern_pass *pass, pattern_facts *facts,
                  halolife_error *error);

// A picture of a bounded board has the true cells. All other files have the stored ones, as Golly's
// do (see kernels/rule/rule.h).
static inline bool pattern_has_true_cells(const pattern_facts *facts)
{
    return facts->is_pbm && !facts->snapshot.metadata.unbounded;
}

// About how many tiles its live cells lie in.
double pattern_count_tiles(const pattern_facts *facts);
