#include "io/gather.h"

#include "base/integer.h"
#include "base/ranks.h"
#include "base/wait.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH_WORDS = 1 << 14, ROWS_PER_ATTENDANCE = 64 };

// 64 cells of which some are alive. The first is the top bit.
typedef struct {
    int64_t row, col;
    uint64_t cells;
} live_word;

// Goes through this rank's band, and spends nothing on the empty space of a tiled strip.
typedef struct {
    const life_board *board;
    int64_t row, end;
    byte_range rest; // of the row's latest stretch
    int64_t count;   // in the batch
    live_word batch[BATCH_WORDS];
    uint8_t plain[];
} word_cursor;

// Collective.
static word_cursor *open_cursor(const life_board *board, halolife_error *error)
{
    const board_facts *facts = board_describe(board);
    word_cursor *cursor = calloc(1, sizeof *cursor + facts->row_bytes + sizeof(uint64_t));
    if (!error_agree(facts->comm, cursor || error_failed(error, "out of memory for a file's rows"),
                     error)) {
        free(cursor);
        return NULL;
    }
    cursor->board = board;
    cursor->row = board_next_live_row(board, board_band(board).first);
    cursor->end = board_band(board).end;
    return cursor;
}

static bool next_stretch(word_cursor *at)
{
    for (; at->row < at->end; at->row = board_next_live_row(at->board, at->row + 1)) {
        at->rest = board_get_stretch(at->board, at->row, at->rest.end, at->plain);
        if (range_count(at->rest)) {
            memset(at->plain + at->rest.end, 0, -at->rest.end & 7);
            return true;
        }
        if (at->row % ROWS_PER_ATTENDANCE == 0) wait_attend();
    }
    return false;
}

// False at the end.
static bool next_batch(word_cursor *at)
{
    wait_attend();
    at->count = 0;
    while (at->count < BATCH_WORDS && (range_count(at->rest) || next_stretch(at))) {
        uint64_t cells;
        memcpy(&cells, at->plain + at->rest.first, sizeof cells);
        at->batch[at->count] = (live_word){at->row, 8 * at->rest.first, be64toh(cells)};
        at->count += cells != 0;
        at->rest.first += sizeof cells;
    }
    return at->count > 0;
}

bool gather_live_box(const life_board *board, cell_box *box, halolife_error *error)
{
    word_cursor *cursor = open_cursor(board, error);
    if (!cursor) return false;
    // The far edges are negated, so that one minimum over the ranks finds all four.
    enum { LEAST_ROW, LEAST_COL, MINUS_LAST_ROW, MINUS_LAST_COL, EDGES };
    int64_t edges[EDGES] = {INT64_MAX, INT64_MAX, INT64_MAX, INT64_MAX};
    while (next_batch(cursor))
        for (int64_t i = 0; i < cursor->count; i++) {
            const live_word word = cursor->batch[i];
            edges[LEAST_ROW] = min64(edges[LEAST_ROW], word.row);
            edges[MINUS_LAST_ROW] = -word.row;
            edges[LEAST_COL] = min64(edges[LEAST_COL], word.col + __builtin_clzll(word.cells));
            edges[MINUS_LAST_COL] =
                min64(edges[MINUS_LAST_COL], -(word.col + 63 - __builtin_ctzll(word.cells)));
        }
    free(cursor);

    ranks_reduce(board_describe(board)->comm, edges, EDGES, MPI_INT64_T, MPI_MIN);
    *box = (cell_box){0};
    if (edges[LEAST_ROW] != INT64_MAX)
        *box = (cell_box){edges[LEAST_ROW], edges[LEAST_COL],
                          1 - edges[MINUS_LAST_ROW] - edges[LEAST_ROW],
                          1 - edges[MINUS_LAST_COL] - edges[LEAST_COL]};
    return true;
}

typedef struct {
    cell_box box;
    gather_visitor *visit;
    void *context;
    bool wanted;
    int64_t row, first, end; // of the latest run, which the next word may go on with
} run_walk;

static void close_run(run_walk *walk)
{
    if (walk->wanted && walk->end > walk->first)
        walk->wanted = walk->visit(walk->context, walk->row - walk->box.top,
                                   walk->first - walk->box.left, walk->end - walk->first);
}

static void visit_batch(run_walk *walk, const word_cursor *cursor)
{
    for (int64_t i = 0; walk->wanted && i < cursor->count; i++) {
        const live_word word = cursor->batch[i];
        uint64_t firsts = word.cells & ~(word.cells >> 1), lasts = word.cells & ~(word.cells << 1);
        while (firsts) {
            const int first = __builtin_clzll(firsts), last = __builtin_clzll(lasts);
            firsts ^= UINT64_C(1) << (63 - first);
            lasts ^= UINT64_C(1) << (63 - last);
            if (word.row != walk->row || word.col + first != walk->end) {
                close_run(walk);
                walk->row = word.row;
                walk->first = word.col + first;
            }
            walk->end = word.col + last + 1;
        }
    }
}

static int batch_bytes(const word_cursor *cursor)
{
    return (int)(cursor->count * sizeof(live_word));
}

// An empty batch means the end.
static void send_band(word_cursor *cursor, MPI_Comm comm)
{
    bool more;
    do {
        more = next_batch(cursor);
        ranks_hand_over(comm, &cursor->count, sizeof cursor->count, 0, BOARD_FILE_TAG);
        if (more) ranks_send(comm, cursor->batch, batch_bytes(cursor), 0, BOARD_FILE_TAG);
    } while (more);
}

static bool receive_batch(word_cursor *cursor, int rank, MPI_Comm comm)
{
    ranks_receive(comm, &cursor->count, sizeof cursor->count, rank, BOARD_FILE_TAG);
    if (cursor->count == 0) return false;
    ranks_receive(comm, cursor->batch, batch_bytes(cursor), rank, BOARD_FILE_TAG);
    return true;
}

bool gather_runs(const life_board *board, cell_box box, gather_visitor *visit, void *context,
                 halolife_error *error)
{
    const board_facts *facts = board_describe(board);
    word_cursor *cursor = open_cursor(board, error);
    if (!cursor) return false;
    if (facts->rank == 0) {
        run_walk walk = {box, visit, context, .wanted = true};
        while (next_batch(cursor)) visit_batch(&walk, cursor);
        for (int rank = 1; rank < facts->ranks; rank++)
            while (receive_batch(cursor, rank, facts->comm)) visit_batch(&walk, cursor);
        close_run(&walk);
    } else {
        send_band(cursor, facts->comm);
    }
    free(cursor);
    return true;
}
