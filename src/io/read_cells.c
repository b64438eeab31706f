// Plain text, one character to a cell: .cells.
#include "base/integer.h"
#include "io/reader.h"
#include "io/scan.h"

#include <ctype.h>

static bool is_alive(int c)
{
    return c == 'O' || c == '*' || c == 'o';
}

static bool ends_line(int c)
{
    return c == '\n' || c == '\r' || c == EOF;
}

bool read_drawn_row(pattern_reader *reader, drawn_rows *rows, int64_t indent)
{
    file_source *source = &reader->source;
    int64_t width = 0, run = 0;
    int c;
    do {
        c = source_char(source);
        if (!is_alive(c) && run > 0 && !reader_run(reader, rows->left + width - run, rows->y, run))
            return false;
        run = is_alive(c) ? run + 1 : 0;
    } while ((is_alive(c) || c == '.') && ++width);

    // Some programs take a space for a dead cell and others pass over it.
    if (rows->indent < 0) rows->indent = indent;
    const bool has_gap = isblank(c) && !ends_line(source_skip_blanks(source));
    if (!isblank(c) && !ends_line(c))
        return source_unexpected(source, c, "'.' for a dead cell, or 'O' or '*' for a live one");
    if (has_gap || indent != rows->indent)
        return source_invalid(source, "a space in this row is ambiguous; write dead cells as '.'");
    if (isblank(c)) source_char(source);
    rows->y++;
    reader->facts->width = max64(reader->facts->width, width);
    return true;
}

// Takes back what write_cells says of the board, and passes over any other comment.
static bool read_comment(pattern_reader *reader, drawn_rows *rows)
{
    char line[SOURCE_LINE_SIZE];
    source_line(&reader->source, line);
    const char *text = line;
    if (!scan_word(&text, "!halolife-board")) return true;
    if (scan_word(&text, "position")) {
        if (!reader_point(reader, &text, &rows->left, &rows->y)) return false;
        reader->facts->positioned = true;
    }
    if (scan_word(&text, "generation") && !reader_generation(reader, &text)) return false;
    if (scan_word(&text, "rule")) return reader_rule(reader, text);
    text += strspn(text, " \t");
    return !*text || source_unexpected(&reader->source, (unsigned char)*text,
                                       "position, generation and rule, in this order");
}

bool read_cells(pattern_reader *reader)
{
    file_source *source = &reader->source;
    drawn_rows rows = {.indent = -1};
    while (source_peek(source) != EOF) {
        const int64_t start = source_offset(source);
        const int c = source_skip_blanks(source);
        if (c == '!' || c == '#') {
            if (!read_comment(reader, &rows)) return false;
        } else if (ends_line(c)) {
            source_char(source);
            rows.y++;
        } else {
            if (!read_drawn_row(reader, &rows, source_offset(source) - start)) return false;
            reader->facts->height = rows.y; // blank lines at the end are an editor's, not rows
        }
    }
    return true;
}
