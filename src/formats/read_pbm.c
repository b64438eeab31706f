// PBM pictures, as text (P1) or binary (P4), with or without a snapshot's comments.
#include "base/integer.h"
#include "formats/reader.h"
#include "life/digest.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

// Stops before the line end, which can be the one byte that ends the header.
static bool read_comment(pattern_reader *reader)
{
    file_source *source = &reader->source;
    char comment[SOURCE_LINE_SIZE];
    size_t length = 0;
    source_char(source);
    for (int c; (c = source_peek(source)) != EOF && c != '\n' && c != '\r'; source_char(source))
        if (length < sizeof comment - 1) comment[length++] = (char)c;
    while (length > 0 && isblank((unsigned char)comment[length - 1])) length--;
    comment[length] = '\0';
    halolife_error cause;
    return source_peek(source) == EOF || // a comment that is cut off is ignored
           snapshot_header_comment(&reader->facts->snapshot, comment, &cause) ||
           source_invalid(source, "%s", cause.message);
}

static bool read_side(pattern_reader *reader, const char *name, int64_t *side)
{
    file_source *source = &reader->source;
    for (int c; isspace(c = source_peek(source)) || c == '#';) {
        if (c != '#')
            source_char(source);
        else if (!read_comment(reader))
            return false;
    }
    *side = 0;
    while (isdigit(source_peek(source)) && *side <= BOARD_MAX_SIDE)
        *side = *side * 10 + (source_char(source) - '0');
    const int next = source_peek(source);
    if (next == EOF) return source_invalid(source, "the file is cut off in its header");
    if (*side >= 1 && *side <= BOARD_MAX_SIDE && (isspace(next) || next == '#')) return true;
    if (!isspace(next)) source_char(source); // so that the message has its line
    return source_invalid(source, "expected the PBM's %s, from 1 to the limit of %" PRId64, name,
                          BOARD_MAX_SIDE);
}

static bool read_header(pattern_reader *reader, bool *binary)
{
    file_source *source = &reader->source;
    snapshot_header *header = &reader->facts->snapshot;
    source_skip_blanks(source);
    source_char(source);
    *binary = source_char(source) == '4';
    if (*binary) source_begin_binary(source);
    const bool has_returns = source_peek(source) == '\r';
    if (!read_side(reader, "width", &header->metadata.cols) ||
        !read_side(reader, "height", &header->metadata.rows) ||
        (source_peek(source) == '#' && !read_comment(reader)))
        return false;
    if (*binary) {
        uint8_t separator = 0;
        source_bytes(source, &separator, 1);
        if (has_returns && separator == '\r' && source_peek(source) == '\n')
            return source_invalid(source, "a binary PBM with CRLF line ends was written or copied "
                                          "as text, which damages its cells");
    }
    header->raster_offset = source_offset(source);
    halolife_error cause;
    return snapshot_header_finish(header, &cause) || source_invalid(source, "%s", cause.message);
}

// The next character of a P1 raster that is neither white space nor in a comment.
static int next_digit(file_source *source)
{
    char ignored[SOURCE_LINE_SIZE];
    int c;
    while (isspace(c = source_char(source)) || c == '#')
        if (c == '#') source_line(source, ignored);
    return c;
}

static bool refuse_cut(const pattern_reader *reader, int64_t row)
{
    return error_invalid(reader->source.error,
                         "%s is cut off: it holds %" PRId64 " of its %" PRId64 " rows",
                         reader->source.path, row, reader->facts->height);
}

static bool read_text_row(pattern_reader *reader, int64_t row, uint8_t *bits)
{
    for (int64_t x = 0; x < reader->facts->width; x++) {
        const int c = next_digit(&reader->source);
        if (c == EOF) return refuse_cut(reader, row);
        if (c != '0' && c != '1') return source_unexpected(&reader->source, c, "0 or 1");
        if (x % 8 == 0) bits[x / 8] = 0;
        bits[x / 8] |= (c - '0') << (7 - x % 8);
    }
    return true;
}

static bool read_binary_row(pattern_reader *reader, int64_t row, uint8_t *bits)
{
    const int64_t width = reader->facts->width, bytes = divide_up(width, 8);
    if (!source_bytes(&reader->source, bits, bytes)) return refuse_cut(reader, row);
    bits[bytes - 1] &= 0xff << (8 * bytes - width);
    return true;
}

static bool take_row(pattern_reader *reader, int64_t row, const uint8_t *bits, int64_t bytes)
{
    int64_t first = 0, last = bytes - 1;
    while (first < bytes && !bits[first]) first++;
    if (first == bytes) return true;
    while (!bits[last]) last--;

    const life_metadata *metadata = &reader->facts->snapshot.metadata;
    const int64_t x = metadata->left + 8 * first, y = metadata->top + row;
    const pattern_sink *sink = &reader->pass->sink;
    if (y >= sink->top && y < sink->bottom)
        sink->row(sink->context, x, y, bits + first, last + 1 - first);
    return reader_include(
        reader, (pattern_box){x + __builtin_clz((uint32_t)bits[first] << 24), y,
                              metadata->left + 8 * last + 8 - __builtin_ctz(bits[last]), y + 1});
}

// Without a digest, surplus bytes are the only sign of a wrong size, or of a header that ends in
// two blanks, the second of which shifts every cell. A closing line end alone does no harm.
static bool check_binary_end(pattern_reader *reader, bool began_blank)
{
    file_source *source = &reader->source;
    while (!began_blank && isspace(source_peek(source))) source_char(source);
    return source_peek(source) == EOF || reader->facts->snapshot.version ||
           error_invalid(source->error,
                         "%s has more bytes than its header's %" PRId64 " x %" PRId64
                         " cells take; check the size, and that a single LF follows it",
                         source->path, reader->facts->width, reader->facts->height);
}

static bool read_raster(pattern_reader *reader, bool binary, uint8_t *bits, int64_t bytes)
{
    file_source *source = &reader->source;
    const snapshot_header *header = &reader->facts->snapshot;
    const int64_t rows = header->metadata.rows, cols = header->metadata.cols;
    const bool began_blank = isspace(source_peek(source));
    uint64_t sum = 0;
    for (int64_t row = 0; row < rows; row++) {
        if (!(binary ? read_binary_row : read_text_row)(reader, row, bits) ||
            !take_row(reader, row, bits, bytes))
            return false;
        sum += digest_row(row, bits, bytes);
    }
    if (binary && !check_binary_end(reader, began_blank)) return false;
    if (!binary && isdigit(next_digit(source)))
        return source_invalid(
            source, "there are more cells than the header's %" PRId64 " x %" PRId64, cols, rows);
    return snapshot_check_digest(source->path, header, digest_finish(rows, cols, sum),
                                 source->error);
}

bool read_pbm(pattern_reader *reader)
{
    pattern_facts *facts = reader->facts;
    bool binary;
    if (!read_header(reader, &binary)) return false;
    const life_metadata *metadata = &facts->snapshot.metadata;
    if (min64(metadata->left, metadata->top) < -PATTERN_MAX_COORDINATE ||
        max64(metadata->left, metadata->top) > PATTERN_MAX_COORDINATE)
        return source_invalid(&reader->source, "the position is past the limit of 2 x 10^18");
    facts->is_pbm = facts->positioned = true;
    facts->rule = metadata->rule;
    facts->generation = metadata->generation;
    facts->width = metadata->cols;
    facts->height = metadata->rows;
    facts->grid =
        (life_grid){metadata->torus ? GRID_TORUS : GRID_PLANE, metadata->rows, metadata->cols};

    const int64_t bytes = divide_up(metadata->cols, 8);
    const bool has_surplus =
        reader->source.size > facts->snapshot.raster_offset + metadata->rows * bytes;
    facts->raster_skipped = reader->pass->skip_raster && binary && gzdirect(reader->source.file) &&
                            (facts->snapshot.version || !has_surplus);
    if (facts->raster_skipped)
        return reader_include(reader, (pattern_box){metadata->left, metadata->top,
                                                    metadata->left + metadata->cols,
                                                    metadata->top + metadata->rows});
    uint8_t *bits = calloc(bytes, 1);
    const bool ok = bits ? read_raster(reader, binary, bits, bytes)
                         : source_invalid(&reader->source, "not enough memory for one row");
    free(bits);
    return ok;
}
