// Plain text, one character to a cell: .cells.
#include "base/integer.h"
#include "io/reader.h"
#include "io/scan.h"

#include <ctype.h>
#include <inttypes.h>

static bool is_alive(const drawn_rows *rows, int c)
{
    return rows->hashes ? c == '#' : c == 'O' || c == '*' || c == 'o';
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
        if (!is_alive(rows, c) && run > 0 &&
            !reader_run(reader, rows->left + width - run, rows->y, run))
            return false;
        run = is_alive(rows, c) ? run + 1 : 0;
    } while ((is_alive(rows, c) || c == '.') && ++width);

    // Some programs take a space for a dead cell and others pass over it.
    if (rows->indent < 0) rows->indent = indent;
    const bool has_gap = isblank(c) && !ends_line(source_skip_blanks(source));
    if (!isblank(c) && !ends_line(c))
        return source_unexpected(source, c,
                                 rows->hashes
                                     ? "'.' or '#', as in the rows above"
                                     : "'.' for a dead cell, or 'O' or '*' for a live one");
    if (has_gap || indent != rows->indent)
        return source_invalid(source, "a space in this row is ambiguous; write dead cells as '.'");
    if (isblank(c)) source_char(source);
    if (++rows->count > BOARD_MAX_SIDE)
        return source_invalid(source, "the rows go past the limit of %" PRId64, BOARD_MAX_SIDE);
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

typedef enum { HASH_COMMENT, HASH_ROW, HASH_EITHER } hash_line;

// Of a line that begins with '#'. Nothing but '#' could be live cells, or a comment's frame.
static hash_line classify_hash_line(file_source *source)
{
    char ahead[SOURCE_LINE_SIZE];
    source_look(source, ahead, sizeof ahead);
    ahead[strcspn(ahead, "\r\n")] = '\0';
    if (ahead[strspn(ahead, "#. \t")]) return HASH_COMMENT;
    return strchr(ahead, '.') ? HASH_ROW : HASH_EITHER;
}

static bool read_lines(pattern_reader *reader, bool hashes)
{
    file_source *source = &reader->source;
    drawn_rows rows = {.indent = -1, .hashes = hashes};
    int64_t doubtful_line = 0; // the first that may have been taken for the wrong thing
    bool has_hash_comment = false;
    while (source_peek(source) != EOF) {
        const int64_t start = source_offset(source);
        const int c = source_skip_blanks(source);
        const hash_line kind = c == '#' ? classify_hash_line(source) : HASH_COMMENT;
        if (c == '!' || (c == '#' && (kind == HASH_COMMENT || !hashes))) {
            if (!read_comment(reader, &rows)) return false;
            has_hash_comment |= c == '#';
        } else if (ends_line(c)) {
            source_char(source);
            rows.y++;
        } else {
            if (!read_drawn_row(reader, &rows, source_offset(source) - start)) return false;
            reader->facts->height = rows.y; // blank lines at the end are an editor's, not rows
        }
        if (!doubtful_line && (hashes ? kind == HASH_EITHER : kind != HASH_COMMENT))
            doubtful_line = source->line;
    }
    if (!doubtful_line || !has_hash_comment || (!hashes && reader_has_cells(reader))) return true;
    source->line = doubtful_line;
    return source_invalid(source, "this line could be a comment or a row of cells; write live "
                                  "cells as 'O', and begin comments with '!'");
}

bool read_cells(pattern_reader *reader)
{
    return read_lines(reader, false);
}

bool read_hash_cells(pattern_reader *reader)
{
    return read_lines(reader, true);
}
