// Telling the formats apart by their first lines, since files' endings can't be trusted.
#include "base/text/scan.h"
#include "formats/reader.h"

#include <ctype.h>

// Files that users give by mistake, and what to tell them.
static const struct {
    const char *signature, *remedy;
} FOREIGN[] = {
    {"\xff\xfe", "UTF-16 text; save it as UTF-8"},
    {"\xfe\xff", "UTF-16 text; save it as UTF-8"},
    {"PK\3\4", "a zip archive; unpack it first"},
    {"BZh", "compressed with bzip2; unpack it first"},
    {"\xfd\x37zXZ", "compressed with xz; unpack it first"},
    {"\x28\xb5\x2f\xfd", "compressed with zstd; unpack it first"},
    {"\x1f\x8b", "gzipped twice; unpack it first"},
    {"\x89PNG", "a PNG picture; convert it to PBM"},
    {"P2", "a grey PGM picture; convert it to PBM"},
    {"P5", "a grey PGM picture; convert it to PBM"},
    {"P3", "a colour PPM picture; convert it to PBM"},
    {"P6", "a colour PPM picture; convert it to PBM"},
    {"<", "a web page; save the pattern itself"},
    {"--", "a Lua script; run it in Golly and save the pattern"},
};

static const char *next_line(const char *text)
{
    text += strcspn(text, "\r\n");
    return text + strspn(text, " \t\r\n");
}

static bool is_coordinates(const char *line)
{
    const char *text = line;
    int64_t number;
    if (!scan_integer(&text, INT64_MIN, INT64_MAX, &number)) return false;
    scan_word(&text, ",");
    return scan_integer(&text, INT64_MIN, INT64_MAX, &number) &&
           text <= line + strcspn(line, "\r\n");
}

// The first character of the rows that is neither '.' nor 'o', or 0. Those two alone could be a
// drawing or one long row of RLE.
static char first_sign(const char *text)
{
    for (; *text; text = next_line(text)) {
        if (*text == '#' || *text == '!') continue;
        const char sign = text[strspn(text, ".o \t")];
        if (sign && !strchr("\r\n", sign)) return sign;
    }
    return 0;
}

static bool is_drawn(const char *text)
{
    if (!*text || !strchr("!.Oo*", *text)) return false;
    const char sign = first_sign(text);
    return !sign || !strchr("0123456789bA$!", sign);
}

// Whether '#' is the live cell. Lines of '#' alone could be a comment's frame, so they prove
// nothing.
static bool is_drawn_with_hashes(const char *text)
{
    bool has_hash = false, is_drawing = false;
    for (; *text; text = next_line(text)) {
        const size_t length = strcspn(text, "\r\n");
        if (strspn(text, "#. \t") == length) {
            has_hash |= memchr(text, '#', length) != NULL;
            is_drawing |= memchr(text, '.', length) != NULL;
        } else if (*text == '!') {
            is_drawing = true;
        } else if (*text != '#') {
            return false;
        }
    }
    return has_hash && is_drawing;
}

// Both dblife and .cells begin with '!', but only dblife has counts and moves.
static bool has_counts(const char *text)
{
    for (; *text; text = next_line(text)) {
        const char *sign = text + strcspn(text, "0123456789@\r\n");
        if (*text != '!' && *text != '#' && (isdigit((unsigned char)*sign) || *sign == '@'))
            return true;
    }
    return false;
}

// What the lines that begin with '#' reveal, up to the first other line.
typedef struct {
    format_reader *certain; // NULL unless one of the lines names the format
    bool has_rule;          // #r, which RLE and Xlife both have
    bool has_block;         // #P or #R, which RLE may have too
    bool has_sections;      // that are Xlife's alone
    const char *body;
} file_preamble;

static file_preamble read_preamble(const char *text)
{
    file_preamble found = {0};
    for (; *text == '#' && !found.certain; text = next_line(text)) {
        char line[SOURCE_LINE_SIZE];
        snprintf(line, sizeof line, "%.*s", (int)strcspn(text, "\r\n"), text);
        const char *word = line;
        if (scan_word(&word, "#Life 1.0")) found.certain = read_life;
        if (scan_word(&word, "#CXRLE")) found.certain = read_rle;
        found.has_rule |= line[1] == 'r';
        found.has_block |= (line[1] == 'P' || line[1] == 'R') && isspace((unsigned char)text[2]);
        const xlife_line kind = xlife_classify(line);
        found.has_sections |= kind == XLIFE_DEFINITION || kind == XLIFE_INCLUDE;
    }
    found.body = text;
    return found;
}

// `text` is the file's start, from its first character that isn't white space.
static format_reader *recognise_format(const char *text)
{
    if (text[0] == 'P' && (text[1] == '1' || text[1] == '4')) return read_pbm;
    if (text[0] == '!' && has_counts(text)) return read_dblife;
    if (scan_word(&text, "#MCell") || scan_word(&text, "#MCLife")) return read_mcell;
    const file_preamble preamble = read_preamble(text);
    const char *body = preamble.body;
    if (preamble.certain) return preamble.certain;
    if (*body == '[') return read_macrocell;
    if (is_coordinates(body) || (!*body && preamble.has_sections)) return read_life;
    const bool begins_with_row = *body && strspn(body, ".*") == strcspn(body, "\r\n");
    if (preamble.has_block && (begins_with_row || is_drawn(body))) return read_life;
    if (preamble.has_rule) return is_drawn(body) && first_sign(body) ? read_life : read_rle;
    if (is_drawn_with_hashes(text)) return read_hash_cells;
    return text[0] == '!' || is_drawn(body) ? read_cells : read_rle;
}

bool read_any(pattern_reader *reader)
{
    file_source *source = &reader->source;
    char start[SOURCE_BUFFER_SIZE + 1];
    const size_t length = source->end - source->next;
    memcpy(start, source->next, length);
    start[length] = '\0';
    // If the buffer ends within a line, that part could pass for another format.
    char *last_line = strrchr(start, '\n');
    if (source->fetched == SOURCE_BUFFER_SIZE && last_line) *last_line = '\0';

    const char *first = start + strspn(start, " \t\r\n");
    const char *indented = first; // the indent of a drawn row matters
    while (indented > start && isblank((unsigned char)indented[-1])) indented--;
    const int64_t offset = source_offset(source) + (indented - start);
    while (source_offset(source) < offset) source_char(source);

    for (size_t i = 0; i < sizeof FOREIGN / sizeof *FOREIGN; i++)
        if (strncmp(first, FOREIGN[i].signature, strlen(FOREIGN[i].signature)) == 0)
            return error_invalid(source->error, "%s is %s", source->path, FOREIGN[i].remedy);
    return recognise_format(first)(reader);
}
