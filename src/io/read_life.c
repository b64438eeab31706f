// Life 1.05, which draws blocks of cells, and Life 1.06, which lists them. Golly lets them mix.
#include "io/reader.h"
#include "io/scan.h"

#include <ctype.h>

static bool read_whole_point(pattern_reader *reader, const char *text, int64_t *x, int64_t *y)
{
    if (!reader_point(reader, &text, x, y)) return false;
    return scan_end(text) || source_invalid(&reader->source, "unexpected '%.60s' after x and y",
                                            text + strspn(text, " \t"));
}

static bool read_directive(pattern_reader *reader, const char *line, drawn_rows *block)
{
    const char *text = line + 2;
    switch (line[1]) {
    case 'N': return reader_rule(reader, "B3/S23");
    case 'R':
    case 'r': return reader_rule(reader, text);
    case 'P': return scan_end(text) || read_whole_point(reader, text, &block->left, &block->y);
    default: return true;
    }
}

static bool read_listed_cell(pattern_reader *reader, const char *line)
{
    int64_t x, y;
    return read_whole_point(reader, line, &x, &y) && reader_run(reader, x, y, 1);
}

bool read_life(pattern_reader *reader)
{
    file_source *source = &reader->source;
    reader->facts->positioned = true;
    drawn_rows block = {.indent = -1};
    char line[SOURCE_LINE_SIZE];
    bool ok = true;
    while (ok && source_peek(source) != EOF) {
        const int64_t start = source_offset(source);
        const int c = source_skip_blanks(source);
        if (c == '#')
            ok = reader_line(reader, line) && read_directive(reader, line, &block);
        else if (isdigit(c) || c == '-' || c == '+')
            ok = reader_line(reader, line) && read_listed_cell(reader, line);
        else if (c == '\n' || c == '\r' || c == EOF)
            source_char(source);
        else
            ok = read_drawn_row(reader, &block, source_offset(source) - start);
    }
    return ok;
}
