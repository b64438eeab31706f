// Golly's extended RLE: the live cells' box, with its position, generation, rule and grid.
#include "formats/rle_header.h"
#include "formats/writer.h"

enum { TOKEN_SIZE = sizeof "2147483647b" };

static void end_line(text_writer *text)
{
    text->line[text->length++] = '\n';
    if (fwrite(text->line, text->length, 1, text->stream) != 1) text->failed = true;
    text->length = 0;
}

// A soup has a token for every other cell, too many for printf.
static void put_token(text_writer *text, int64_t count, char tag)
{
    if (count == 0) return;
    char token[TOKEN_SIZE];
    int length = 0;
    token[length++] = tag;
    if (count > 1)
        for (; count; count /= 10) token[length++] = (char)('0' + count % 10);
    if (text->length + length > RLE_LINE_COLUMNS) end_line(text);
    while (length) text->line[text->length++] = token[--length];
}

static bool put_run(void *context, int64_t row, int64_t col, int64_t count)
{
    text_writer *text = context;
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

static void begin(text_writer *text)
{
    char header[RLE_HEADER_SIZE];
    rle_header_text(text->metadata, text->metadata->left + text->left,
                    text->metadata->top + text->top, text->cols, text->rows, text->digest, header);
    fputs(header, text->stream);
}

static void end(text_writer *text)
{
    put_token(text, 1, '!');
    end_line(text);
}

const text_format write_rle = {begin, put_run, end};
