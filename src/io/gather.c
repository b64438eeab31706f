#include "io/gather.h"

#include "base/integer.h"
#include "base/ranks.h"
#include "io/chunk.h"

// The far edges are negated, so that one minimum over the ranks finds all four.
enum { LEAST_ROW, LEAST_COL, MINUS_LAST_ROW, MINUS_LAST_COL, EDGES };

static void widen_to_row(int64_t edges[EDGES], const row_chunk *chunk, int64_t row, int64_t cols)
{
    edges[LEAST_ROW] = min64(edges[LEAST_ROW], row);
    edges[MINUS_LAST_ROW] = -row;
    for (int64_t col = 0; col < edges[LEAST_COL]; col += 64) {
        uint64_t cells = chunk_cells(chunk, row, col);
        if (cells) edges[LEAST_COL] = min64(edges[LEAST_COL], col + __builtin_clzll(cells));
    }
    for (int64_t col = (cols - 1) / 64 * 64; col >= 0 && col + 63 > -edges[MINUS_LAST_COL];
         col -= 64) {
        uint64_t cells = chunk_cells(chunk, row, col);
        if (cells)
            edges[MINUS_LAST_COL] =
                min64(edges[MINUS_LAST_COL], -(col + 63 - __builtin_ctzll(cells)));
    }
}

bool gather_live_box(const life_board *board, cell_box *box, halolife_error *error)
{
    const board_facts *facts = board_describe(board);
    row_chunk chunk;
    if (!chunk_create(&chunk, board, error)) return false;
    int64_t edges[EDGES] = {INT64_MAX, INT64_MAX, INT64_MAX, INT64_MAX};
    while (chunk_next_live(&chunk, board))
        for (int64_t row = chunk.first; row < chunk.first + chunk.count; row++)
            if (!chunk_row_is_empty(&chunk, row)) widen_to_row(edges, &chunk, row, facts->cols);
    chunk_destroy(&chunk);

    ranks_reduce(facts->comm, edges, EDGES, MPI_INT64_T, MPI_MIN);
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
} run_walk;

static bool visit_row(const run_walk *walk, const row_chunk *chunk, int64_t row)
{
    const cell_box *box = &walk->box;
    uint64_t previous = 0; // the cell before this word, as the top bit
    int64_t start = -1;    // of the run that is open
    // This goes one cell past the box, so that every run ends.
    for (int64_t col = 0; col <= box->cols; col += 64) {
        uint64_t cells = chunk_cells(chunk, row, box->left + col);
        uint64_t changes = cells ^ (cells >> 1 | previous);
        previous = cells << 63;
        while (changes) {
            int bit = __builtin_clzll(changes);
            changes ^= UINT64_C(1) << (63 - bit);
            int64_t here = col + bit;
            if (start >= 0 && !walk->visit(walk->context, row - box->top, start, here - start))
                return false;
            start = start < 0 ? here : -1;
        }
    }
    return true;
}

static void visit_chunk(run_walk *walk, const row_chunk *chunk)
{
    for (int64_t row = chunk->first; walk->wanted && row < chunk->first + chunk->count; row++)
        if (!chunk_row_is_empty(chunk, row)) walk->wanted = visit_row(walk, chunk, row);
}

// No rows means the end.
static void send_band(row_chunk *chunk, const life_board *board, MPI_Comm comm)
{
    bool more;
    do {
        more = chunk_next_live(chunk, board);
        int64_t rows[] = {chunk->first, chunk->count};
        ranks_hand_over(comm, rows, sizeof rows, 0, BOARD_FILE_TAG);
        if (more) ranks_send(comm, chunk->bits, (int)chunk_bytes(chunk), 0, BOARD_FILE_TAG);
    } while (more);
}

static bool receive_chunk(row_chunk *chunk, int rank, MPI_Comm comm)
{
    int64_t rows[2];
    ranks_receive(comm, rows, sizeof rows, rank, BOARD_FILE_TAG);
    chunk->first = rows[0];
    chunk->count = rows[1];
    if (chunk->count == 0) return false;
    ranks_receive(comm, chunk->bits, (int)chunk_bytes(chunk), rank, BOARD_FILE_TAG);
    return true;
}

bool gather_runs(const life_board *board, cell_box box, gather_visitor *visit, void *context,
                 halolife_error *error)
{
    const board_facts *facts = board_describe(board);
    row_chunk chunk;
    if (!chunk_create(&chunk, board, error)) return false;
    chunk.first = max64(chunk.first, box.top);
    chunk.end = min64(chunk.end, box.top + box.rows);
    if (facts->rank == 0) {
        run_walk walk = {box, visit, context, .wanted = true};
        while (chunk_next_live(&chunk, board)) visit_chunk(&walk, &chunk);
        for (int rank = 1; rank < facts->ranks; rank++)
            while (receive_chunk(&chunk, rank, facts->comm)) visit_chunk(&walk, &chunk);
    } else {
        send_band(&chunk, board, facts->comm);
    }
    chunk_destroy(&chunk);
    return true;
}
