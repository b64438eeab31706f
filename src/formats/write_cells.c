// One character per cell: .cells files, and boards in the terminal.
#include "formats/grid.h"
#include "formats/writer.h"

#include <inttypes.h>

static void fill_to(text_writer *text, int64_t col, char symbol)
{
    for (; text->col < col; text->col++) putc_unlocked(symbol, text->stream);
}

// In a file, only the first row is padded, to give the width. An empty row keeps one dot, since
// some readers skip blank lines.
static void go_to_row(text_writer *text, int64_t row)
{
    for (; text->row < row; text->row++) {
        fill_to(text, text->metadata && text->row > 0 ? 1 : text->cols, '.');
        putc_unlocked('\n', text->stream);
        text->col = 0;
    }
}

static bool put_run(void *context, int64_t row, int64_t col, int64_t count)
{
    text_writer *text = context;
    go_to_row(text, row);
    fill_to(text, col, '.');
    fill_to(text, col + count, 'O');
    return !ferror_unlocked(text->stream);
}

// The format has no place for metadata, so it goes into a comment that only read_cells heeds.
static void begin(text_writer *text)
{
    const life_metadata *metadata = text->metadata;
    if (text->rows == 0) text->rows = text->cols = 1;
    if (!metadata) return;
    fprintf(text->stream,
            "!halolife-board position %" PRId64 ",%" PRId64 " generation %" PRId64 " rule %s\n",
            metadata->left + text->left, metadata->top + text->top, metadata->generation,
            grid_rule_text(metadata).text);
    if (metadata->region.width)
        fprintf(text->stream, "!" REGION_LABEL " %s\n", region_text(metadata->region).text);
}

static void end(text_writer *text)
{
    go_to_row(text, text->rows);
}

const text_format write_cells = {begin, put_run, end};
