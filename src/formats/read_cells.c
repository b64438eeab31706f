// Plain text, one character to a cell: .cells.
#include "base/integer.h"
#include "base/text/scan.h"
#include "formats/reader.h"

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

    // Some programs take a space for a dead cell and others skip it.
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

// Reads the comments that write_cells.c writes, and skips any other comment.
static bool read_comment(pattern_reader *reader, drawn_rows *rows)
{
    char line[SOURCE_LINE_SIZE];
    source_line(&reader->source, line);
    const char *text = line;
    if (*line == '!') reader_note_region(reader, line + 1);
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

typedef enum { HASH_NONE, HASH_COMMENT, HASH_ROW, HASH_EITHER } hash_line;

// A line of '#' alone is HASH_EITHER: it could be live cells, or the frame of a comment.
static hash_line classify_line(file_source *source)
{
    if (source_peek(source) != '#') return HASH_NONE;
    char ahead[SOURCE_LINE_SIZE];
    source_look(source, ahead, sizeof ahead);
    ahead[strcspn(ahead, "\r\n")] = '\0';
    if (ahead[strspn(ahead, "#. \t")]) return HASH_COMMENT;
    return strchr(ahead, '.') ? HASH_ROW : HASH_EITHER;
}

static bool refuse_hashes(file_source *source, int64_t line)
{
    source->line = line;
    return source_invalid(source, "this line could be a comment or a row of cells; write live "
                                  "cells as 'O', and begin comments with '!'");
}

static bool read_lines(pattern_reader *reader, bool hashes)
{
    file_source *source = &reader->source;
    drawn_rows rows = {.indent = -1, .hashes = hashes};
    int64_t skipped_row = 0; // the last line that looked like a row but was read as a comment
    for (hash_line kind, before = HASH_NONE; source_peek(source) != EOF; before = kind) {
        const int64_t start = source_offset(source);
        const int c = source_skip_blanks(source);
        kind = classify_line(source);
        if (c == '!' || (c == '#' && (kind == HASH_COMMENT || !hashes))) {
            if (!read_comment(reader, &rows)) return false;
            if (kind == HASH_ROW || kind == HASH_EITHER) skipped_row = source->line;
        } else if (ends_line(c)) {
            source_char(source);
            rows.y++;
        } else {
            if (!read_drawn_row(reader, &rows, source_offset(source) - start)) return false;
            reader->facts->height = rows.y; // blank lines at the end are an editor's, not rows
        }
        if (hashes && before == HASH_COMMENT && kind == HASH_EITHER)
            return refuse_hashes(source, source->line);
        if (hashes && before == HASH_EITHER && kind == HASH_COMMENT)
            return refuse_hashes(source, source->line - 1);
    }
    return !skipped_row || reader_has_cells(reader) || refuse_hashes(source, skipped_row);
}

bool read_cells(pattern_reader *reader)
{
    return read_lines(reader, false);
}

bool read_hash_cells(pattern_reader *reader)
{
    return read_lines(reader, true);
}
