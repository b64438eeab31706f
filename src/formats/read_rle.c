// Run-length encoding, with Golly's #CXRLE extension.
#include "base/text/scan.h"
#include "formats/runs.h"

#include <ctype.h>

typedef struct {
    pattern_reader *reader;
    run_cursor runs;
    bool has_header, has_body, ended;
} rle_state;

// Reads what follows "#CXRLE".
static bool read_extension(rle_state *rle, const char *text)
{
    pattern_reader *reader = rle->reader;
    while (!scan_end(text)) {
        if (scan_word(&text, "Pos") && scan_word(&text, "=")) {
            if (!reader_point(reader, &text, &rle->runs.left, &rle->runs.top)) return false;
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

// Golly heeds #CXRLE only before any other line, and `at_top` is true until one comes.
static bool read_comment(rle_state *rle, bool *at_top)
{
    char line[SOURCE_LINE_SIZE];
    source_line(&rle->reader->source, line);
    const char *text = line;
    *at_top = *at_top && scan_word(&text, "#CXRLE");
    rle_header *header = &rle->reader->facts->rle;
    if (*at_top) {
        rle_header_add_line(header, line);
        return read_extension(rle, text);
    }
    halolife_error cause;
    if (!rle_header_add_comment(header, line, &cause))
        return source_invalid(&rle->reader->source, "%s", cause.message);
    text = line;
    if (scan_word(&text, "#C")) reader_note_region(rle->reader, text);
    // Xlife puts the header in a comment: #M x = 3 y = 3 rule = 23/3
    text = line;
    if (scan_word(&text, "#M x") && (text = strstr(text, "rule")) && scan_word(&text, "rule") &&
        scan_word(&text, "="))
        return reader_rule(rle->reader, text);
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
    rle_header_add_line(&reader->facts->rle, line);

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

// Before a capital, p to y begin a high state. Alone, they mark live cells in glider syntheses.
// Without a header, they are more likely to be prose.
static bool read_letter(rle_state *rle, int letter)
{
    file_source *source = &rle->reader->source;
    int state = 0;
    if (letter >= 'p' && letter <= 'y' && rle->has_header) {
        if (!runs_is_state_letter(source_peek(source))) return runs_put(&rle->runs, RUN_ALIVE);
        state = (letter - 'p' + 1) * RUNS_STATE_LETTERS;
        letter = source_char(source);
    }
    if (!runs_is_state_letter(letter))
        return source_unexpected(source, letter, "RLE's b, o, $, ! or a count");
    if (letter != 'A' && !state && !rle->reader->has_history)
        return source_invalid(source,
                              "'%c' is a cell of a rule with more than two states; "
                              "in RLE, b is dead and o is alive",
                              letter);
    return runs_put_state(&rle->runs, state + letter - 'A' + 1);
}

static bool read_tag(rle_state *rle, int tag)
{
    switch (tag) {
    case '!': rle->ended = true; return true;
    case 'b':
    case '.': return runs_put(&rle->runs, RUN_DEAD);
    case 'o': return runs_put(&rle->runs, RUN_ALIVE);
    case '$': return runs_put(&rle->runs, RUN_ROW_END);
    default: return read_letter(rle, tag);
    }
}

static bool read_body_line(rle_state *rle)
{
    file_source *source = &rle->reader->source;
    for (int c; !rle->ended && (c = source_char(source)) != EOF && c != '\n';) {
        if (c == ' ' || c == '\t') continue;
        rle->has_body = true;
        if (!(c >= '0' && c <= '9' ? runs_add_digit(&rle->runs, c) : read_tag(rle, c)))
            return false;
    }
    return true;
}

bool read_rle(pattern_reader *reader)
{
    file_source *source = &reader->source;
    rle_state rle = {.reader = reader, .runs.reader = reader};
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
    if (!rle.ended && !runs_finish(&rle.runs)) return false;
    halolife_error cause;
    if (!rle_header_check(&reader->facts->rle, reader->facts->live_digest, &cause))
        return error_invalid(source->error, "%s: %s", source->path, cause.message);
    if (!rle.has_header && !rle.has_body)
        return error_invalid(source->error, "%s is empty, or holds only comments", source->path);
    const int64_t rows = rle.runs.y + (rle.runs.x > 0);
    if (!rle.ended && rows < reader->facts->height)
        reader_warn(reader,
                    "it may be cut off: it has no closing '!', and only %" PRId64
                    " of its header's %" PRId64 " rows",
                    rows, reader->facts->height);
    reader->facts->lacks_header = !rle.has_header;
    return true;
}
