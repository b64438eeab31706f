// Life 1.05, which draws blocks of cells, and Life 1.06, which lists them. Golly lets them mix.
// Both come from Xlife's format, which has no #Life line and more kinds of section.
#include "base/text/scan.h"
#include "formats/reader.h"

#include <ctype.h>

typedef struct {
    pattern_reader *reader;
    drawn_rows block;
    int64_t x, y;    // from which listed cells count
    bool chained;    // each listed cell counts from the one before
    bool has_header; // a #Life line
    bool has_xlife_rule, has_description, has_definitions;
    bool in_definition;  // of a part that only an include would use
    bool has_rows;       // of the present block
    int64_t blank_lines; // since its last row
} life_state;

// How many numbers the text is, or -1 if it has anything else.
static int count_numbers(const char *text)
{
    int count = 0;
    for (int64_t number; scan_integer(&text, INT64_MIN, INT64_MAX, &number);) count++;
    return scan_end(text) ? count : -1;
}

xlife_line xlife_classify(const char *line)
{
    if (!line[1] || (line[2] && !isblank((unsigned char)line[2]))) return XLIFE_OTHER;
    const char *name = line + 2 + strspn(line + 2, " \t");
    const int numbers = count_numbers(name);
    const int after_name = *name ? count_numbers(name + strcspn(name, " \t")) : -1;
    switch (line[1]) {
    case 'A': return numbers == 0 ? XLIFE_LIST : XLIFE_OTHER;
    case 'R': return numbers == 0 || numbers == 2 ? XLIFE_LIST : XLIFE_OTHER;
    case 'D': return numbers == 0 ? XLIFE_CHAIN : XLIFE_OTHER;
    case 'B': return after_name == 0 ? XLIFE_DEFINITION : XLIFE_OTHER;
    case 'I': return after_name >= 0 ? XLIFE_INCLUDE : XLIFE_OTHER;
    case 'U': return after_name == 0 ? XLIFE_RULE : XLIFE_OTHER;
    default: return XLIFE_OTHER;
    }
}

static bool read_whole_point(pattern_reader *reader, const char *text, int64_t *x, int64_t *y)
{
    if (!reader_point(reader, &text, x, y)) return false;
    return scan_end(text) || source_invalid(&reader->source, "unexpected '%.60s' after x and y",
                                            text + strspn(text, " \t"));
}

// Where Xlife and Golly read a line differently, says whether to follow Xlife, or warns that we
// follow Golly. Only a #r line shows that Xlife wrote a file.
static bool follows_xlife(life_state *life, const char *golly_does)
{
    if (life->has_header) return false;
    if (!life->has_xlife_rule)
        reader_warn(life->reader,
                    "%s, as in Life 1.05; if Xlife wrote the file, add the line '#r 23/3'",
                    golly_does);
    return life->has_xlife_rule;
}

static bool begin_section(life_state *life, bool chained, const char *offset)
{
    life->chained = chained;
    life->x = life->y = 0;
    return scan_end(offset) || read_whole_point(life->reader, offset, &life->x, &life->y);
}

static bool begin_block(life_state *life, const char *corner)
{
    drawn_rows *block = &life->block;
    const bool had_rows = life->has_rows;
    life->has_rows = false;
    life->blank_lines = 0;
    begin_section(life, false, "");
    if (!scan_end(corner)) return read_whole_point(life->reader, corner, &block->left, &block->y);
    if (had_rows && follows_xlife(life, "a #P without a position goes on below the last block"))
        block->left = block->y = 0;
    return true;
}

static bool read_life_directive(life_state *life, const char *line)
{
    const char *text = line;
    if (scan_word(&text, "#Life 1.0")) life->has_header = true;
    text = line + 2;
    switch (line[1]) {
    case 'D': // a description, of which any bare #D is an empty line
        life->has_description = true;
        life->chained = false;
        return true;
    case 'N': // in Xlife, it gives the name
        return (!life->has_header && !scan_end(text)) || reader_rule(life->reader, "B3/S23");
    case 'r': life->has_xlife_rule = true; return reader_rule(life->reader, text);
    case 'R': return reader_rule(life->reader, text);
    case 'P': return begin_block(life, text);
    default: return true;
    }
}

static bool read_directive(life_state *life, const char *line)
{
    switch (life->has_header ? XLIFE_OTHER : xlife_classify(line)) {
    case XLIFE_LIST: return begin_section(life, false, line + 2);
    case XLIFE_CHAIN: return life->has_description || begin_section(life, true, "");
    case XLIFE_DEFINITION: life->in_definition = life->has_definitions = true; return true;
    case XLIFE_RULE: return reader_rule(life->reader, line + 2);
    case XLIFE_INCLUDE:
        return source_invalid(&life->reader->source,
                              "'%.60s' is an Xlife include, which halolife doesn't follow; load "
                              "the file in Xlife and save the whole pattern",
                              line);
    default: return read_life_directive(life, line);
    }
}

static bool read_listed_cell(life_state *life, const char *line)
{
    int64_t x, y;
    if (!read_whole_point(life->reader, line, &x, &y)) return false;
    x += life->x;
    y += life->y;
    if (life->chained && follows_xlife(life, "cells after a bare #D are plain coordinates")) {
        life->x = x;
        life->y = y;
    }
    return reader_run(life->reader, x, y, 1);
}

static bool read_row(life_state *life, int64_t indent)
{
    if (life->has_rows && life->blank_lines &&
        follows_xlife(life, "blank lines between rows are passed over"))
        life->block.y += life->blank_lines;
    life->has_rows = true;
    life->blank_lines = 0;
    return read_drawn_row(life->reader, &life->block, indent);
}

bool read_life(pattern_reader *reader)
{
    file_source *source = &reader->source;
    reader->facts->positioned = true;
    life_state life = {.reader = reader, .block.indent = -1};
    char line[SOURCE_LINE_SIZE];
    bool ok = true;
    while (ok && source_peek(source) != EOF) {
        const int64_t start = source_offset(source);
        const int c = source_skip_blanks(source);
        if (life.in_definition) {
            source_line(source, line);
            life.in_definition = strncmp(line, "#E", 2) != 0;
        } else if (c == '#') {
            ok = reader_line(reader, line) && read_directive(&life, line);
        } else if (isdigit(c) || c == '-' || c == '+') {
            ok = reader_line(reader, line) && read_listed_cell(&life, line);
        } else if (c == '\n' || c == '\r' || c == EOF) {
            source_char(source);
            life.blank_lines++;
        } else {
            ok = read_row(&life, source_offset(source) - start);
        }
    }
    if (ok && life.in_definition)
        return error_invalid(source->error,
                             "%s has a #B line, which in Xlife begins a named part, but no #E to "
                             "end it; if that line is a comment, begin it with #C",
                             source->path);
    if (!ok || !life.has_definitions || reader_has_cells(reader)) return ok;
    return error_invalid(source->error,
                         "%s has only Xlife's named parts, between #B and #E; copy the part that "
                         "you want to a file of its own",
                         source->path);
}
