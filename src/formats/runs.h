// Runs of cells with a count in front, as RLE, dblife and MCell write them.
#pragma once

#include "formats/reader.h"

#include <inttypes.h>

typedef enum { RUN_DEAD, RUN_ALIVE, RUN_ROW_END } run_kind;

typedef struct {
    pattern_reader *reader;
    int64_t left, top; // of the pattern
    int64_t x, y;      // of the next cell, relative to those
    int64_t count;     // a line break or a comment can come between its digits
    bool has_count;
} run_cursor;

static inline bool runs_check_reach(const run_cursor *runs, int64_t reach)
{
    return reach <= BOARD_MAX_SIDE ||
           source_invalid(&runs->reader->source,
                          "a run goes past the limit of %" PRId64 " cells for a board's side",
                          BOARD_MAX_SIDE);
}

static inline bool runs_add_digit(run_cursor *runs, int digit)
{
    runs->has_count = true;
    runs->count = runs->count * 10 + (digit - '0');
    return runs_check_reach(runs, runs->count);
}

// Uses up the count, which is 1 if none was written.
static inline int64_t runs_take_count(run_cursor *runs)
{
    const int64_t count = runs->has_count ? runs->count : 1;
    runs->count = 0;
    runs->has_count = false;
    return count;
}

static inline bool runs_put(run_cursor *runs, run_kind kind)
{
    const int64_t count = runs_take_count(runs), x = runs->x;
    // Golly takes it for 1, which is unlikely to be what its writer meant.
    if (count == 0) return source_invalid(&runs->reader->source, "a run has a count of 0");
    if (kind == RUN_ROW_END) {
        runs->x = 0;
        return runs_check_reach(runs, runs->y += count);
    }
    return runs_check_reach(runs, runs->x += count) &&
           (kind == RUN_DEAD ||
            reader_run(runs->reader, runs->left + x, runs->top + runs->y, count));
}

// For a cell in any state from 0 up.
static inline bool runs_put_state(run_cursor *runs, int64_t state)
{
    bool alive = state;
    return (state < 2 || reader_state(runs->reader, state, &alive)) &&
           runs_put(runs, alive ? RUN_ALIVE : RUN_DEAD);
}

// The states 1 to 24 are A to X, and a small letter in front adds a multiple of 24.
enum { RUNS_STATE_LETTERS = 24 };

static inline bool runs_is_state_letter(int c)
{
    return c >= 'A' && c < 'A' + RUNS_STATE_LETTERS;
}

static inline bool runs_finish(const run_cursor *runs)
{
    return !runs->has_count ||
           source_invalid(&runs->reader->source, "the file is cut off after a count");
}
