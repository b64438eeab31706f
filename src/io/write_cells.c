// One character per cell: .cells files, and boards in the terminal.
#include "formats/grid.h"
#include "io/writer.h"
#include "life/gather.h"

#include <inttypes.h>

typedef struct {
    FILE *stream;
    int64_t cols;
    bool ragged;      // rows but the first, which gives the width, end at their last live cell
    int64_t row, col; // where the text has got to
} cells_text;

static void fill_to(cells_text *text, int64_t col, char symbol)
{
    for (; text->col < col; text->col++) putc_unlocked(symbol, text->stream);
}

// An empty row keeps one dot, since some readers skip blank lines.
static void go_to_row(cells_text *text, int64_t row)
{
    for (; text->row < row; text->row++) {
        fill_to(text, text->ragged && text->row > 0 ? 1 : text->cols, '.');
        putc_unlocked('\n', text->stream);
        text->col = 0;
    }
}

static bool put_run(void *context, int64_t row, int64_t col, int64_t count)
{
    cells_text *text = context;
    go_to_row(text, row);
    fill_to(text, col, '.');
    fill_to(text, col + count, 'O');
    return !ferror_unlocked(text->stream);
}

static bool put_box(FILE *stream, const life_board *board, cell_box box, bool ragged,
                    halolife_error *error)
{
    cells_text text = {.stream = stream, .cols = box.cols, .ragged = ragged};
    if (!gather_runs(board, box, put_run, &text, error)) return false;
    if (board_describe(board)->rank == 0) go_to_row(&text, box.rows);
    return true;
}

// The format has no place for these, so they go into a comment that only read_cells heeds.
static void put_metadata(FILE *stream, const life_metadata *metadata, cell_box box)
{
    fprintf(stream,
            "!halolife-board position %" PRId64 ",%" PRId64 " generation %" PRId64 " rule %s\n",
            metadata->left + box.left, metadata->top + box.top, metadata->generation,
            grid_rule_text(metadata).text);
}

// Other programs know no position, so a bounded board is written from its corner.
bool write_cells(FILE *stream, const life_board *board, const life_metadata *metadata,
                 halolife_error *error)
{
    cell_box box = {.rows = metadata->rows, .cols = metadata->cols};
    if (metadata->unbounded && !gather_live_box(board, &box, error)) return false;
    if (box.rows == 0) box.rows = box.cols = 1;
    if (board_describe(board)->rank == 0) put_metadata(stream, metadata, box);
    return put_box(stream, board, box, true, error);
}

bool write_grid(FILE *stream, const life_board *board, halolife_error *error)
{
    return put_box(stream, board, gather_whole_box(board), false, error);
}
