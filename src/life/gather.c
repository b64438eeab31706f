#include "life/gather.h"

#include "base/mpi/ranks.h"
#include "base/mpi/wait.h"
#include "life/digest.h"

#include <stdlib.h>

enum { BATCH_WORDS = 1 << 15 };

struct live_reader {
    const life_board *board;
    live_word batch[BATCH_WORDS];
    uint8_t plain[];
};

live_reader *gather_open(const life_board *board, halolife_error *error)
{
    const board_plan *plan = board_get_plan(board);
    live_reader *reader = malloc(sizeof *reader + edge_plain_bytes(plan->cols));
    if (!error_agree(board_comm(board),
                     reader || error_failed(error, "out of memory for the board's rows"), error)) {
        free(reader);
        return NULL;
    }
    reader->board = board;
    return reader;
}

static row_range rows_of(cell_box box)
{
    return (row_range){box.top, box.top + box.rows};
}

static row_range cols_of(cell_box box)
{
    return (row_range){box.left, box.left + box.cols};
}

cell_box box_overlap(cell_box a, cell_box b)
{
    const row_range rows = range_overlap(rows_of(a), rows_of(b));
    const row_range cols = range_overlap(cols_of(a), cols_of(b));
    if (!range_count(rows) || !range_count(cols)) return (cell_box){0};
    return (cell_box){rows.first, cols.first, range_count(rows), range_count(cols)};
}

// The last batch isn't full, and may be empty.
void gather_own_words(live_reader *reader, cell_box box, word_visitor *visit, void *context)
{
    box = box_overlap(box, gather_whole_box(reader->board));
    live_cursor cursor = {range_overlap(rows_of(box), board_band(reader->board)), cols_of(box),
                          reader->plain};
    for (int64_t count = BATCH_WORDS; count == BATCH_WORDS;) {
        wait_poll_watchdog();
        count = board_read_live(reader->board, &cursor, reader->batch, BATCH_WORDS);
        visit(context, reader->batch, count);
    }
}

typedef struct {
    MPI_Comm comm;
    int rank;
} receiver;

static void send_batch(void *context, const live_word *words, int64_t count)
{
    const receiver *to = context;
    ranks_send_synchronous(to->comm, &count, sizeof count, to->rank, BOARD_GATHER_TAG);
    if (count)
        ranks_send(to->comm, words, (int)(count * sizeof *words), to->rank, BOARD_GATHER_TAG);
}

static void receive_batches(live_reader *reader, int from, word_visitor *visit, void *context)
{
    MPI_Comm comm = board_comm(reader->board);
    for (int64_t count = BATCH_WORDS; count == BATCH_WORDS;) {
        ranks_receive(comm, &count, sizeof count, from, BOARD_GATHER_TAG);
        if (count)
            ranks_receive(comm, reader->batch, (int)(count * sizeof(live_word)), from,
                          BOARD_GATHER_TAG);
        visit(context, reader->batch, count);
    }
}

void gather_words(live_reader *reader, cell_box box, int to, word_visitor *visit, void *context)
{
    const board_plan *plan = board_get_plan(reader->board);
    const row_partition *table = board_partition(reader->board);
    if (plan->rank != to) {
        if (range_count(range_overlap(rows_of(box), board_band(reader->board))))
            gather_own_words(reader, box, send_batch, &(receiver){board_comm(reader->board), to});
        return;
    }
    for (int rank = 0; rank < plan->ranks; rank++) {
        if (!range_count(range_overlap(rows_of(box), partition_band(table, rank)))) continue;
        if (rank == to)
            gather_own_words(reader, box, visit, context);
        else
            receive_batches(reader, rank, visit, context);
    }
}

static bool visit_band(const life_board *board, cell_box box, word_visitor *visit, void *context,
                       halolife_error *error)
{
    live_reader *reader = gather_open(board, error);
    if (!reader) return false;
    gather_own_words(reader, box, visit, context);
    free(reader);
    return true;
}

// The far edges are negated, so that one minimum over the ranks finds all four.
enum { LEAST_ROW, LEAST_COL, MINUS_LAST_ROW, MINUS_LAST_COL, EDGES };

static void widen_box(void *context, const live_word *words, int64_t count)
{
    int64_t *edges = context;
    for (const live_word *word = words; word < words + count; word++) {
        const int64_t col = word->col;
        edges[LEAST_ROW] = min64(edges[LEAST_ROW], word->row);
        edges[MINUS_LAST_ROW] = -word->row;
        edges[LEAST_COL] = min64(edges[LEAST_COL], col + __builtin_clzll(word->cells));
        edges[MINUS_LAST_COL] =
            min64(edges[MINUS_LAST_COL], -(col + 63 - __builtin_ctzll(word->cells)));
    }
}

bool gather_shrink_box(const life_board *board, cell_box *box, halolife_error *error)
{
    int64_t edges[EDGES] = {INT64_MAX, INT64_MAX, INT64_MAX, INT64_MAX};
    if (!visit_band(board, *box, widen_box, edges, error)) return false;
    ranks_reduce(board_comm(board), edges, EDGES, MPI_INT64_T, MPI_MIN);
    box->rows = box->cols = 0;
    if (edges[LEAST_ROW] != INT64_MAX)
        *box = (cell_box){edges[LEAST_ROW], edges[LEAST_COL],
                          1 - edges[MINUS_LAST_ROW] - edges[LEAST_ROW],
                          1 - edges[MINUS_LAST_COL] - edges[LEAST_COL]};
    return true;
}

bool gather_live_box(const life_board *board, cell_box *box, halolife_error *error)
{
    *box = gather_whole_box(board);
    return gather_shrink_box(board, box, error);
}

typedef struct {
    int64_t left, top;
    uint64_t sum;
} digest_sum;

static void add_to_digest(void *context, const live_word *words, int64_t count)
{
    digest_sum *digest = context;
    for (int64_t i = 0, col; i < count; i++)
        for (live_word word = words[i]; word.cells;) {
            const int length = live_take_run(&word, &col);
            digest->sum += digest_run(digest->left + col, digest->top + word.row, length);
        }
}

bool gather_live_digest(const life_board *board, int64_t left, int64_t top, uint64_t *digest,
                        halolife_error *error)
{
    digest_sum own = {left, top};
    if (!visit_band(board, gather_whole_box(board), add_to_digest, &own, error)) return false;
    *digest = own.sum;
    ranks_reduce(board_comm(board), digest, 1, MPI_UINT64_T, MPI_SUM);
    return true;
}

typedef struct {
    cell_box box;
    run_visitor *visit;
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

static void join_runs(void *context, const live_word *words, int64_t count)
{
    run_walk *walk = context;
    for (int64_t i = 0, col; walk->wanted && i < count; i++)
        for (live_word word = words[i]; word.cells;) {
            const int length = live_take_run(&word, &col);
            if (word.row != walk->row || col != walk->end) {
                close_run(walk);
                walk->row = word.row;
                walk->first = col;
            }
            walk->end = col + length;
        }
}

bool gather_runs(const life_board *board, cell_box box, run_visitor *visit, void *context,
                 halolife_error *error)
{
    live_reader *reader = gather_open(board, error);
    if (!reader) return false;
    run_walk walk = {box, visit, context, .wanted = true};
    gather_words(reader, box, 0, join_runs, &walk);
    close_run(&walk);
    free(reader);
    return true;
}
