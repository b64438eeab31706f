#include "cosim/table_cells.h"

#include "base/mpi/wait.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LINE_BYTES = 100000000, MOST_COLUMNS = 1000000, MOST_DIGITS = 1000 };

static size_t decode(void *context, uint8_t *bytes, size_t size)
{
    cell_reader *reader = context;
    file_source *file = &reader->file;
    size_t room = size;
    while (!reader->undecodable && source_fill(file)) {
        size_t left = file->end - file->next;
        const size_t before = left;
        if (iconv(reader->utf16, (char **)&file->next, &left, (char **)&bytes, &room) != (size_t)-1)
            continue;
        if (errno == E2BIG) break;
        reader->undecodable = left == before;
    }
    return size - room;
}

static bool begins_with(const file_source *file, const char *magic)
{
    const size_t length = strlen(magic);
    return (size_t)(file->end - file->next) >= length && memcmp(file->next, magic, length) == 0;
}

static bool choose_source(cell_reader *reader)
{
    file_source *file = &reader->file;
    if (begins_with(file, "PK\3\4") || begins_with(file, "\xd0\xcf\x11\xe0"))
        return error_invalid(file->error, "%s is a workbook or a zip archive; save it as CSV",
                             file->path);
    if (!begins_with(file, "\xff\xfe") && !begins_with(file, "\xfe\xff")) return true;
    reader->utf16 = iconv_open("UTF-8", "UTF-16");
    if (reader->utf16 == (iconv_t)-1)
        return error_invalid(file->error, "%s is UTF-16; save it as UTF-8", file->path);
    source_begin_binary(file);
    reader->source = &reader->decoded;
    source_open_feed(reader->source, file->path, (source_feed){reader, decode}, file->error);
    return true;
}

bool cells_open(cell_reader *reader, const char *path, halolife_error *error)
{
    *reader = (cell_reader){.source = &reader->file};
    if (!source_open(&reader->file, path, error)) return false;
    reader->file.poll = wait_poll_watchdog;
    return choose_source(reader) || cells_close(reader, false);
}

bool cells_close(cell_reader *reader, bool ok)
{
    if (reader->source == &reader->decoded) iconv_close(reader->utf16);
    free(reader->text);
    if (reader->undecodable)
        ok = error_invalid(reader->file.error, "%s: its UTF-16 is damaged or cut off",
                           reader->file.path);
    return source_close(&reader->file, ok);
}

void cells_error(const cell_reader *reader, int column, const char *name, const char *format, ...)
{
    char place[160] = "", cause[sizeof reader->file.error->message];
    if (name)
        snprintf(place, sizeof place, ", column %d (%.*s)", column + 1, CELL_EXCERPT(name));
    else if (column >= 0)
        snprintf(place, sizeof place, ", column %d", column + 1);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    error_set(reader->file.error, HALOLIFE_INVALID, "%s: line %" PRId64 "%s: %s", reader->file.path,
              reader->line, place, cause);
}

// Blanks include the no-break space, its narrow form, and a stray byte-order mark.
static bool is_blank(const char *text, size_t length)
{
    if (length == 1) return *text == ' ' || *text == '\t' || *text == '\n';
    if (length == 2) return memcmp(text, "\xc2\xa0", 2) == 0;
    return memcmp(text, "\xe2\x80\xaf", 3) == 0 || memcmp(text, "\xef\xbb\xbf", 3) == 0;
}

size_t cells_trim(const char **text, size_t length)
{
    for (size_t size = 1; size <= 3 && size <= length; size++) {
        const bool leads = is_blank(*text, size);
        if (!leads && !is_blank(*text + length - size, size)) continue;
        if (leads) *text += size;
        length -= size;
        size = 0;
    }
    return length;
}

int cells_utf8_length(const char *text, int most)
{
    static const uint32_t least[] = {0, 1, 0x80, 0x800, 0x10000};
    for (int done = 0, size;; done += size) {
        const uint8_t *c = (const uint8_t *)text + done;
        size = *c < 0x80 ? 1 : *c < 0xe0 ? 2 : *c < 0xf0 ? 3 : 4;
        if ((*c & 0xc0) == 0x80 || size > most - done) return done;
        uint32_t code = *c & 0xff >> size;
        for (int i = 1; i < size; i++) {
            if ((c[i] & 0xc0) != 0x80) return done;
            code = code << 6 | (c[i] & 0x3f);
        }
        if (code < least[size] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000)) return done;
    }
}

static bool grow(cell_reader *reader)
{
    if (reader->room == MOST_LINE_BYTES)
        return cells_invalid(reader, -1, NULL, "the row is over 100 MB long, or a quote is open");
    const size_t room = reader->room ? 10 * reader->room : 1000;
    char *text = realloc(reader->text, room);
    if (!text) return error_no_memory(reader->file.error);
    reader->text = text;
    reader->room = room;
    return true;
}

static inline bool append(cell_reader *reader, int c)
{
    if (reader->used == reader->room && !grow(reader)) return false;
    reader->text[reader->used++] = (char)c;
    return true;
}

static inline bool append_text(cell_reader *reader, int c)
{
    if (c >= ' ' || c == '\t' || c == '\n') return append(reader, c);
    return cells_invalid(reader, -1, NULL,
                         "the byte 0x%02X isn't text; save the file as CSV in UTF-8", c);
}

static bool is_blank_from(const cell_reader *reader, size_t start)
{
    const char *text = reader->text + start;
    return cells_trim(&text, reader->used - start) == 0;
}

static bool read_quoted(cell_reader *reader)
{
    for (int c; (c = source_char(reader->source)) != EOF;) {
        if (c == '"' && source_peek(reader->source) != '"') return true;
        if (c == '"') source_char(reader->source);
        if (!append_text(reader, c)) return false;
    }
    return cells_invalid(reader, reader->count, NULL, "a quote is never closed");
}

static inline bool ends_cell(const cell_reader *reader, int c)
{
    if (c == '\n' || c == EOF) return true;
    return reader->separator ? c == reader->separator : c == ',' || c == ';' || c == '\t';
}

// Appends the next cell to the row. `end` gets the character that ended it.
static bool read_cell(cell_reader *reader, int *end)
{
    const size_t start = reader->used;
    size_t quoted_until = SIZE_MAX;
    for (bool had_quote = false; !ends_cell(reader, *end = source_char(reader->source));) {
        const bool opens = *end == '"' && !had_quote && is_blank_from(reader, start);
        had_quote |= *end == '"';
        if (!(opens ? read_quoted(reader) : append_text(reader, *end))) return false;
        if (opens) quoted_until = reader->used;
    }
    if (quoted_until != SIZE_MAX && !is_blank_from(reader, quoted_until))
        return cells_invalid(reader, reader->count, NULL, "there is text after a closing quote");
    const char *text = reader->text + start;
    const size_t length = cells_trim(&text, reader->used - start);
    if (text != reader->text + start) memmove(reader->text + start, text, length);
    reader->used = start + length;
    reader->count++;
    if (length) reader->filled = reader->count;
    return append(reader, '\0');
}

// A # begins a comment, unless the cell is a spreadsheet's error value, such as #REF!.
static bool is_comment(const char *cell)
{
    if (*cell != '#' || !strcmp(cell, "#N/A") || !strcmp(cell, "#NV")) return false;
    const char *rest = cell + 1 + strspn(cell + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    return strcmp(rest, "!") != 0 && strcmp(rest, "?") != 0;
}

static bool read_line(cell_reader *reader)
{
    int end;
    reader->line = reader->source->line + reader->source->line_ended;
    reader->used = reader->count = reader->filled = 0;
    if (!read_cell(reader, &end)) return false;
    // Excel's line "sep=;" tells no more than the header does.
    if (is_comment(reader->text) || (!reader->separator && !strncmp(reader->text, "sep=", 4))) {
        reader->filled = 0;
        while (end != '\n' && end != EOF) end = source_char(reader->source);
    }
    while (end != '\n' && end != EOF) {
        if (reader->filled && !reader->separator) reader->separator = (char)end;
        if (!read_cell(reader, &end)) return false;
        if (reader->filled > MOST_COLUMNS + 1)
            return cells_invalid(reader, -1, NULL, "over 1,000,000 columns follow the time");
    }
    return true;
}

bool cells_read_row(cell_reader *reader)
{
    if (!reader->text && !grow(reader)) return false;
    while (source_peek(reader->source) != EOF) {
        if (!read_line(reader)) return false;
        if (reader->filled) return true;
    }
    reader->count = 0;
    return true;
}

static const char *pass_sign(const char *text, bool *negative)
{
    static const char minus[] = "\xe2\x88\x92"; // U+2212
    *negative = *text == '-' || (*text == *minus && !strncmp(text, minus, 3));
    return text + (*text == '+' || *text == '-' ? 1 : *negative ? 3 : 0);
}

static int count_digits(const char *text)
{
    int count = 0;
    while (text[count] >= '0' && text[count] <= '9') count++;
    return count;
}

// Returns what follows the exponent, or `text` if there is none.
static const char *pass_exponent(const char *text, int *exponent)
{
    bool negative;
    *exponent = 0;
    if (*text != 'e' && *text != 'E') return text;
    const char *digits = pass_sign(text + 1, &negative);
    const int count = count_digits(digits);
    for (int i = 0; i < count && *exponent < 100000; i++)
        *exponent = 10 * *exponent + digits[i] - '0';
    if (negative) *exponent = -*exponent;
    return count ? digits + count : text;
}

static void multiply(char *digits, int count, int factor)
{
    for (int i = count - 1, carry = 0; i >= 0; i--, carry /= 10) {
        carry += (digits[i] - '0') * factor;
        digits[i] = (char)('0' + carry % 10);
    }
}

// strtod gets no decimal mark, so the locale doesn't matter. `digits` has room for the exponent.
static double round_decimal(char *digits, int count, int exponent)
{
    static const double tens[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                  1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    const int64_t exact = INT64_C(1) << 53;
    int64_t whole = 0;
    for (int i = 0; i < count && whole <= exact; i++) whole = 10 * whole + digits[i] - '0';
    if (whole <= exact && abs(exponent) <= 22) // two exact doubles, so one rounding
        return exponent < 0 ? (double)whole / tens[-exponent] : (double)whole * tens[exponent];
    sprintf(digits + count, "e%d", exponent);
    return strtod(digits, NULL);
}

const char *cells_parse_number(const char *text, cell_scale scale, cell_number *number)
{
    bool negative;
    int exponent;
    const char *whole = pass_sign(text, &negative);
    const int before = count_digits(whole);
    const bool marked = whole[before] == '.' || (whole[before] == ',' && before);
    const char *fraction = whole + before + marked;
    const int after = count_digits(fraction), count = before + after;
    const char *end = pass_exponent(fraction + after, &exponent);
    const bool grouped = before >= 1 && before <= 3 && *whole != '0' && after == 3;
    if (grouped && (*end == '.' || *end == ','))
        return "has thousands separators; save the numbers without them";
    if (*end || !count) return "is not a number";
    if (count > MOST_DIGITS) return "has over 1,000 digits";

    char digits[MOST_DIGITS + sizeof "00e-1234567890"];
    digits[0] = digits[1] = '0'; // for the factor's carry
    memcpy(digits + 2, whole, before);
    memcpy(digits + 2 + before, fraction, after);
    if (scale.factor != 1) multiply(digits, count + 2, scale.factor);
    const double size = round_decimal(digits, count + 2, exponent + scale.exponent - after);
    *number = (cell_number){negative ? -size : size, (char)(marked ? whole[before] : 0),
                            grouped && end == fraction + after};
    return isinf(size) ? "is too large for a double" : NULL;
}
