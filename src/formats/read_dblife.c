// David Bell's dblife: rows of '.' and 'O' with counts, after the moves of his editor's cursor.
#include "base/text/scan.h"
#include "formats/runs.h"

#include <ctype.h>

typedef struct {
    run_cursor runs;
    int64_t cells;
    int64_t stated_cells, stated_rows, stated_cols; // 0: not stated
    bool has_comment, has_totals, has_moves;
} dblife_state;

// The first comment describes the pattern: ! "name" (cells 5 length 3 width 3 generation 0)
static void read_comment(dblife_state *dblife)
{
    char line[SOURCE_LINE_SIZE];
    source_line(&dblife->runs.reader->source, line);
    const char *text = dblife->has_comment ? NULL : strstr(line, "\" (");
    dblife->has_comment = true;
    if (!text || !scan_word(&text, "\" (cells")) return;
    dblife->has_totals = scan_integer(&text, 0, INT64_MAX, &dblife->stated_cells);
    if (scan_word(&text, "length")) scan_integer(&text, 0, INT64_MAX, &dblife->stated_rows);
    if (scan_word(&text, "width")) scan_integer(&text, 0, INT64_MAX, &dblife->stated_cols);
}

// Moves before the first cell shift the whole pattern, so Golly ignores them, and so do we.
static bool read_move(dblife_state *dblife, int move)
{
    runs_take_count(&dblife->runs);
    dblife->has_moves = true;
    return !dblife->cells ||
           source_invalid(&dblife->runs.reader->source,
                          "the dblife command '%c' comes after the first cells, where programs "
                          "disagree on it; save the pattern from dblife as RLE",
                          move);
}

static bool read_cell(dblife_state *dblife, bool alive)
{
    run_cursor *runs = &dblife->runs;
    if (runs->count == 1 && !dblife->has_moves && !dblife->stated_cells) // maybe 0s and 1s
        return source_invalid(&runs->reader->source,
                              "a '1' in this row is ambiguous; write live cells as 'O'");
    if (alive) dblife->cells += runs->has_count ? runs->count : 1;
    return runs_put(runs, alive ? RUN_ALIVE : RUN_DEAD);
}

// A count on a line of its own repeats the empty row.
static bool end_row(run_cursor *runs)
{
    pattern_reader *reader = runs->reader;
    if (runs->has_count && runs->x > 0)
        return source_invalid(&reader->source, "this row ends in a count, with no cell after it");
    if (runs->count > 1)
        reader_warn(reader, "a count alone on a line is read as that many empty rows; Golly "
                            "reads it as one");
    return runs_put(runs, RUN_ROW_END);
}

static bool read_row(dblife_state *dblife)
{
    file_source *source = &dblife->runs.reader->source;
    bool ok = true, has_blank = false;
    for (int c; ok && (c = source_char(source)) != EOF && c != '\n';) {
        if (isblank(c))
            has_blank = true;
        else if (has_blank)
            ok =
                source_invalid(source, "a space in this row is ambiguous; write dead cells as '.'");
        else if (isdigit(c))
            ok = runs_add_digit(&dblife->runs, c);
        else if (c == '.' || c == 'O' || c == '*')
            ok = read_cell(dblife, c != '.');
        else if (c && strchr("hjklyubn@", c))
            ok = read_move(dblife, c);
        else if (c != '!')
            ok = source_unexpected(source, c, "dblife's '.', 'O', a count or a move");
    }
    return ok && end_row(&dblife->runs);
}

static void check_total(pattern_reader *reader, const char *name, int64_t stated, int64_t found)
{
    if (stated && stated != found)
        reader_warn(reader,
                    "its first line gives %" PRId64 " %s, but it has %" PRId64
                    "; it may be cut off or edited",
                    stated, name, found);
}

bool read_dblife(pattern_reader *reader)
{
    dblife_state dblife = {.runs.reader = reader};
    for (int c; (c = source_skip_blanks(&reader->source)) != EOF;) {
        if (c == '!')
            read_comment(&dblife);
        else if (!read_row(&dblife))
            return false;
    }
    if (dblife.cells == 0 && !dblife.has_totals) // so the file probably isn't dblife
        return error_invalid(reader->source.error,
                             "%s has digits or '@' where cells should be; write live cells as 'O' "
                             "and dead ones as '.'",
                             reader->source.path);
    const pattern_box live = reader->facts->live;
    check_total(reader, "cells", dblife.stated_cells, dblife.cells);
    if (reader->facts->warnings.count) return true;
    check_total(reader, "rows", dblife.stated_rows, live.bottom - live.top);
    check_total(reader, "columns", dblife.stated_cols, live.right - live.left);
    return true;
}
