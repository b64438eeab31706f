// Golly's extended RLE: the live cells' box, with its position, generation, rule and grid.
#include "formats/rle_header.h"
#include "io/writer.h"
#include "life/gather.h"

enum { LINE_COLUMNS = 70, TOKEN_SIZE = sizeof "2147483647b" };

typedef struct {
    FILE *stream;
    int64_t row, col; // where the text has got to
    bool failed;
    int length;
    char line[LINE_COLUMNS + 1];
} rle_text;

static void end_line(rle_text *text)
{
    text->line[text->length++] = '\n';
    if (fwrite(text->line, text->length, 1, text->stream) != 1) text->failed = true;
    text->length = 0;
}

// A soup has a token for every other cell, too many for printf.
static void put_token(rle_text *text, int64_t count, char tag)
{
    if (count == 0) return;
    char token[TOKEN_SIZE];
    int length = 0;
    token[length++] = tag;
    if (count > 1)
        for (; count; count /= 10) token[length++] = (char)('0' + count % 10);
    if (text->length + length > LINE_COLUMNS) end_line(text);
    while (length) text->line[text->length++] = token[--length];
}

static bool put_run(void *context, int64_t row, int64_t col, int64_t count)
{
    rle_text *text = context;
    if (row > text->row) {
        put_token(text, row - text->row, '$');
        text->row = row;
        text->col = 0;
    }
    put_token(text, col - text->col, 'b');
    put_token(text, count, 'o');
    text->col = col + count;
    return !text->failed;
}

bool write_rle(FILE *stream, const life_board *board, const life_metadata *metadata,
               halolife_error *error)
{
    bool writes = board_describe(board)->rank == 0;
    cell_box box;
    uint64_t digest = 0;
    if (!gather_live_box(board, &box, error) ||
        (metadata->has_origin &&
         !gather_live_digest(board, metadata->left, metadata->top, &digest, error)))
        return false;
    char header[RLE_HEADER_SIZE];
    rle_header_text(metadata, metadata->left + box.left, metadata->top + box.top, box.cols,
                    box.rows, digest, header);
    if (writes) fputs(header, stream);
    rle_text text = {.stream = stream};
    if (!gather_runs(board, box, put_run, &text, error)) return false;
    if (writes) {
        put_token(&text, 1, '!');
        end_line(&text);
    }
    return true;
}
