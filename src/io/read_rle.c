// Run-length encoding, with Golly's #CXRLE extension.
#include "io/reader.h"
#include "io/scan.h"

#include <ctype.h>
#include <inttypes.h>

typedef struct {
    pattern_reader *reader;
    int64_t left, top; // from Pos
    int64_t x, y;      // of the next cell, from there
    int64_t count;     // a line break or a comment can come between its digits
    bool has_count, has_header, has_body, ended;
} rle_state;

// What follows "#CXRLE".
static bool read_extension(rle_state *rle, const char *text)
{
    pattern_reader *reader = rle->reader;
    while (!scan_end(text)) {
        if (scan_word(&text, "Pos") && scan_word(&text, "=")) {
            if (!reader_point(reader, &text, &rle->left, &rle->top)) return false;
            reader->facts->positioned = true;
        } else if (scan_word(&text, "Gen") && scan_word(&text, "=")) {
            if (!reader_generation(reader, &text)) return false;
        } else {
            text += strspn(text, " \t");
            text += strcspn(text, " \t");
        }
    }
    return true;
}

// Golly heeds #CXRLE only before any other line, so `at_top` stays true that long.
static bool read_comment(rle_state *rle, bool *at_top)
{
    char line[SOURCE_LINE_SIZE];
    source_line(&rle->reader->source, line);
    const char *text = line;
    *at_top = *at_top && scan_word(&text, "#CXRLE");
    if (*at_top) return read_extension(rle, text);
    return line[1] != 'r' || reader_rule(rle->reader, line + 2);
}

static bool scan_size(const char **text, const char *name, int64_t *size)
{
    if (!scan_word(text, name) || !scan_word(text, "=") || !scan_integer(text, 0, INT64_MAX, size))
        return false;
    scan_word(text, ",");
    return true;
}

static bool read_header(rle_state *rle)
{
    pattern_reader *reader = rle->reader;
    char line[SOURCE_LINE_SIZE];
    if (!reader_line(reader, line)) return false;
    rle->has_header = true;

    size_t length = strcspn(line, "#");
    while (length > 0 && strchr(", \t", line[length - 1])) length--;
    line[length] = '\0';

    const char *text = line;
    if (scan_size(&text, "x", &reader->facts->width) &&
        scan_size(&text, "y", &reader->facts->height)) {
        if (scan_end(text)) return true;
        if (scan_word(&text, "rule") && scan_word(&text, "=")) return reader_rule(reader, text);
    }
    return source_invalid(&reader->source,
                          "expected a header such as 'x = 3, y = 3, rule = B3/S23', not '%.80s'",
                          line);
}

static bool refuse_reach(file_source *source)
{
    return source_invalid(source,
                          "a run goes past the limit of %" PRId64 " cells for a board's side",
                          BOARD_MAX_SIDE);
}

static bool read_tag(rle_state *rle, int tag)
{
    file_source *source = &rle->reader->source;
    const int64_t count = rle->has_count ? rle->count : 1, x = rle->x;
    rle->count = 0;
    rle->has_count = false;
    switch (tag) {
    case '!': rle->ended = true; return true;
    case 'b':
    case '.':
    case 'o':
    case 'A': rle->x += count; break;
    case '$':
        rle->x = 0;
        rle->y += count;
        break;
    default:
        if (tag >= 'B' && tag <= 'X')
            return source_invalid(source,
                                  "'%c' is a cell of a rule with more than two states; "
                                  "in RLE, b is dead and o is alive",
                                  tag);
        return source_unexpected(source, tag, "RLE's b, o, $, ! or a count");
    }
    // Golly takes it for 1, which is unlikely to be what its writer meant.
    if (count == 0) return source_invalid(source, "a run has a count of 0");
    if (rle->x > BOARD_MAX_SIDE || rle->y > BOARD_MAX_SIDE) return refuse_reach(source);
    if (tag != 'o' && tag != 'A') return true;
    return reader_run(rle->reader, rle->left + x, rle->top + rle->y, count);
}

static bool read_body_line(rle_state *rle)
{
    file_source *source = &rle->reader->source;
    for (int c; !rle->ended && (c = source_char(source)) != EOF && c != '\n';) {
        if (c == ' ' || c == '\t') continue;
        rle->has_body = true;
        if (c >= '0' && c <= '9') {
            rle->has_count = true;
            rle->count = rle->count * 10 + (c - '0');
            if (rle->count > BOARD_MAX_SIDE) return refuse_reach(source);
        } else if (!read_tag(rle, c)) {
            return false;
        }
    }
    return true;
}

bool read_rle(pattern_reader *reader)
{
    file_source *source = &reader->source;
    rle_state rle = {.reader = reader};
    bool at_top = true;
    for (int c; !rle.ended && (c = source_skip_blanks(source)) != EOF;) {
        if (c == '#') {
            if (!read_comment(&rle, &at_top)) return false;
            continue;
        }
        at_top = false;
        const bool is_header = tolower(c) == 'x' && !rle.has_header && !rle.has_body;
        if (!(is_header ? read_header(&rle) : read_body_line(&rle))) return false;
    }
    if (rle.has_count) return source_invalid(source, "the file is cut off after a count");
    if (!rle.has_header && !rle.has_body)
        return error_invalid(source->error, "%s is empty, or holds only comments", source->path);
    reader->facts->lacks_header = !rle.has_header;
    return true;
}
