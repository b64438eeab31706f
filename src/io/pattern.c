// Telling the formats apart by their first lines, since files' endings can't be trusted.
#include "io/pattern.h"

#include "io/reader.h"
#include "io/scan.h"

#include <ctype.h>

// What users give by mistake.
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

// Nearly all MCell files have rules that we don't compute, and converting those wouldn't help.
static bool refuse_mcell(pattern_reader *reader)
{
    char line[SOURCE_LINE_SIZE];
    while (source_peek(&reader->source) != EOF) {
        source_line(&reader->source, line);
        const char *text = line;
        if (!scan_word(&text, "#RULE") && !scan_word(&text, "#GOLLY")) continue;
        if (!reader_rule(reader, text)) return false;
        break;
    }
    return error_invalid(reader->source.error, "%s is an MCell file; save it from Golly as RLE",
                         reader->source.path);
}

static const char *next_line(const char *text)
{
    text += strcspn(text, "\r\n");
    return text + strspn(text, " \t\r\n");
}

// For a file with no header. Rows of '.' and 'o' alone would also pass as one long row of RLE.
static format_reader *recognise_body(const char *text)
{
    if (strchr("+-0123456789", *text) &&
        strspn(text, "+-0123456789, \t") == strcspn(text, "\r\n") &&
        strcspn(text, ", \t") < strcspn(text, "\r\n"))
        return read_life;
    if (!strchr(".Oo*", *text)) return read_rle;
    for (; *text; text = next_line(text))
        if (*text != '#' && *text != '!' && strcspn(text, "0123456789b$!") < strcspn(text, "\r\n"))
            return read_rle;
    return read_cells;
}

static format_reader *recognise(const char *text)
{
    if (text[0] == 'P' && (text[1] == '1' || text[1] == '4')) return read_pbm;
    if (text[0] == '!') return read_cells;
    if (scan_word(&text, "#MCell")) return refuse_mcell;
    bool has_blocks = false;
    for (; *text == '#'; text = next_line(text)) {
        if (scan_word(&text, "#Life 1.0")) return read_life;
        has_blocks |= text[1] == 'P' && isspace((unsigned char)text[2]);
    }
    if (*text == '[') return read_macrocell;
    if (!*text) return read_rle; // whose comments can be very long
    format_reader *format = recognise_body(text);
    return format == read_cells && has_blocks ? read_life : format;
}

static bool read_any(pattern_reader *reader)
{
    file_source *source = &reader->source;
    char start[SOURCE_BUFFER_SIZE + 1];
    const size_t length = source->end - source->next;
    memcpy(start, source->next, length);
    start[length] = '\0';

    const char *text = start;
    scan_word(&text, "\xef\xbb\xbf"); // a byte-order mark
    source->next += text - start;
    const char *first = text + strspn(text, " \t\r\n");
    const char *indented = first; // the indent of a drawn row matters
    while (indented > text && isblank((unsigned char)indented[-1])) indented--;
    while (source_offset(source) < indented - start) source_char(source);

    for (size_t i = 0; i < sizeof FOREIGN / sizeof *FOREIGN; i++)
        if (strncmp(first, FOREIGN[i].signature, strlen(FOREIGN[i].signature)) == 0)
            return error_invalid(source->error, "%s is %s", source->path, FOREIGN[i].remedy);
    return recognise(first)(reader);
}

bool pattern_read(const char *path, const pattern_pass *pass, pattern_facts *facts,
                  halolife_error *error)
{
    *facts = (pattern_facts){.rule = RULE_CONWAY};
    pattern_reader reader = {.pass = pass, .facts = facts};
    if (!source_open(&reader.source, path, error)) return false;
    const bool ok = read_any(&reader);
    // A gzip stream's own check is at its very end, after whatever the format ignores.
    while (ok && !facts->raster_skipped && source_fill(&reader.source)) continue;
    facts->checksum = reader.source.checksum;
    return source_close(&reader.source, ok);
}
