#include "formats/reader.h"

#include "base/integer.h"
#include "base/text/scan.h"
#include "kernels/tile.h"
#include "life/digest.h"

#include <inttypes.h>
#include <stdarg.h>

enum { HISTORY_WALL = 6 }; // the last of LifeHistory's states

pattern_box box_union(pattern_box a, pattern_box b)
{
    if (a.left == a.right) return b;
    if (b.left == b.right) return a;
    return (pattern_box){min64(a.left, b.left), min64(a.top, b.top), max64(a.right, b.right),
                         max64(a.bottom, b.bottom)};
}

bool reader_include(pattern_reader *reader, pattern_box box)
{
    const pattern_box live = reader->facts->live = box_union(reader->facts->live, box);
    const int64_t rows = live.bottom - live.top, cols = live.right - live.left;
    if (max64(rows, cols) <= BOARD_MAX_SIDE) return true;
    return source_invalid(&reader->source,
                          "the pattern spans %" PRId64 " rows x %" PRId64
                          " columns, past the limit of %" PRId64 " cells for a board's side",
                          rows, cols, BOARD_MAX_SIDE);
}

// Estimates how many tiles the runs touch, by remembering the latest tile in each column. That is
// exact for formats that go row by row. In others, a tile can be counted more than once.
static void count_tiles(pattern_reader *reader, int64_t x, int64_t y, int64_t count)
{
    const uint64_t line = (uint64_t)(y + 2 * PATTERN_MAX_COORDINATE) / TILE_SIDE;
    const uint64_t left = x + 2 * PATTERN_MAX_COORDINATE;
    const uint64_t first = left / TILE_SIDE, end = (left + count - 1) / TILE_SIDE + 1;
    if (end - first > READER_RECENT_TILES) {
        reader->facts->run_tiles += (double)(end - first);
        return;
    }
    for (uint64_t col = first; col < end; col++) {
        const uint32_t hash =
            (uint32_t)((line << 20 ^ col) * UINT64_C(0x9e3779b97f4a7c15) >> 32) | 1;
        uint32_t *recent = &reader->recent_tiles[col % READER_RECENT_TILES];
        reader->facts->run_tiles += *recent != hash;
        *recent = hash;
    }
}

bool reader_run(pattern_reader *reader, int64_t x, int64_t y, int64_t count)
{
    if (!reader_include(reader, (pattern_box){x, y, x + count, y + 1})) return false;
    if (reader->facts->rle.is_checkpoint) reader->facts->live_digest += digest_run(x, y, count);
    const pattern_sink *sink = &reader->pass->sink;
    if (sink->top == sink->bottom) count_tiles(reader, x, y, count);
    if (y >= sink->top && y < sink->bottom) sink->run(sink->context, x, y, count);
    return true;
}

bool reader_has_cells(const pattern_reader *reader)
{
    return reader->facts->live.left < reader->facts->live.right;
}

bool reader_state(pattern_reader *reader, int64_t state, bool *alive)
{
    if (!reader->has_history)
        return source_invalid(
            &reader->source,
            "a cell in state %" PRId64 " belongs to a rule with more than two states", state);
    if (state == HISTORY_WALL)
        return source_invalid(&reader->source,
                              "a cell in LifeHistory's state 6 is a wall, which kills its "
                              "neighbours; halolife has only dead and live cells");
    if (state > HISTORY_WALL)
        return source_invalid(&reader->source, "LifeHistory has no state %" PRId64, state);
    if (!reader->has_marks)
        reader_warn(reader, "LifeHistory's marks are dropped: odd states are read as alive, and "
                            "even ones as dead");
    reader->has_marks = true;
    *alive = state % 2;
    return true;
}

void reader_warn(pattern_reader *reader, const char *format, ...)
{
    char cause[sizeof(halolife_error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    halolife_error warning;
    error_set(&warning, HALOLIFE_OK, "%s: %s", reader->source.path, cause);

    input_warnings *warnings = &reader->facts->warnings;
    for (int i = 0; i < warnings->count; i++)
        if (strcmp(warnings->lines[i], warning.message) == 0) return;
    if (warnings->count < INPUT_MAX_WARNINGS)
        memcpy(warnings->lines[warnings->count++], warning.message, sizeof warning.message);
}

void reader_note_region(pattern_reader *reader, const char *comment)
{
    life_region region;
    if (scan_word(&comment, REGION_LABEL) && region_parse(comment, &region))
        reader_warn(reader, "it holds only the region %s of the board that it was written from",
                    region_text(region).text);
}

bool reader_line(pattern_reader *reader, char line[SOURCE_LINE_SIZE])
{
    if (source_line(&reader->source, line) || line[0] == '#') return true;
    return source_invalid(&reader->source, "this line is past the limit of %d characters",
                          SOURCE_LINE_SIZE - 1);
}

// Golly adds "History" to any rule's name, for states that only mark where cells have been.
static bool remove_history(const char *text, char plain[SOURCE_LINE_SIZE])
{
    const char *word = strcasestr(text, "History"), *rest = word;
    if (!word || word == text + strspn(text, " \t") || !scan_word(&rest, "History") ||
        (*rest && *rest != ':'))
        return false;
    snprintf(plain, SOURCE_LINE_SIZE, "%.*s%s", (int)(word - text), text, rest);
    return true;
}

bool reader_rule(pattern_reader *reader, const char *text)
{
    text += strspn(text, " \t");
    if (!*text) return true;
    char plain[SOURCE_LINE_SIZE];
    reader->has_history = remove_history(text, plain);
    if (reader->has_history) text = plain;
    life_rule *rule = reader->pass->any_rule ? NULL : &reader->facts->rule;
    halolife_error cause;
    return grid_parse_rule(text, rule, &reader->facts->grid, &cause) ||
           source_invalid(&reader->source, "%s", cause.message);
}

static bool at_end_of_word(const char *text)
{
    return strchr(" \t", *text) != NULL; // which finds the terminator too
}

bool reader_generation(pattern_reader *reader, const char **text)
{
    const char *start = *text + strspn(*text, " \t");
    if (scan_integer(text, 0, INT64_MAX, &reader->facts->generation) && at_end_of_word(*text))
        return true;
    return source_invalid(&reader->source,
                          "expected a generation from 0 to %" PRId64 ", not '%.60s'", INT64_MAX,
                          start);
}

bool reader_point(pattern_reader *reader, const char **text, int64_t *x, int64_t *y)
{
    const int64_t limit = PATTERN_MAX_COORDINATE;
    const char *start = *text + strspn(*text, " \t");
    if (scan_integer(text, -limit, limit, x) && (scan_word(text, ",") || at_end_of_word(*text)) &&
        scan_integer(text, -limit, limit, y) && at_end_of_word(*text))
        return true;
    return source_invalid(
        &reader->source,
        "expected x and y as whole numbers within the limit of 2 x 10^18, not '%.60s'", start);
}
