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

static bool is_coordinates(const char *line)
{
    const char *text = line;
    int64_t number;
    if (!scan_integer(&text, INT64_MIN, INT64_MAX, &number)) return false;
    scan_word(&text, ",");
    return scan_integer(&text, INT64_MIN, INT64_MAX, &number) &&
           text <= line + strcspn(line, "\r\n");
}

// Rows of '.' and 'o' alone would also pass as one long row of RLE, so look further for a sign.
static bool is_drawn(const char *text)
{
    if (!*text || !strchr("!.Oo*", *text)) return false;
    for (; *text; text = next_line(text)) {
        if (*text == '#' || *text == '!') continue;
        const char sign = text[strspn(text, ".o \t")];
        if (sign && !strchr("\r\n", sign)) return !strchr("0123456789bA$!", sign);
    }
    return true;
}

static format_reader *recognise(const char *text)
{
    if (text[0] == 'P' && (text[1] == '1' || text[1] == '4')) return read_pbm;
    if (text[0] == '!') return read_cells;
    if (scan_word(&text, "#MCell")) return refuse_mcell;
    format_reader *drawn = read_cells;
    for (; *text == '#'; text = next_line(text)) {
        if (scan_word(&text, "#Life 1.0")) return read_life;
        if (text[1] == 'r' || scan_word(&text, "#CXRLE")) return read_rle;
        if ((text[1] == 'P' || text[1] == 'R') && isspace((unsigned char)text[2]))
            drawn = read_life;
    }
    if (*text == '[') return read_macrocell;
    if (is_coordinates(text)) return read_life;
    return is_drawn(text) ? drawn : read_rle;
}

static bool read_any(pattern_reader *reader)
{
    file_source *source = &reader->source;
    char start[SOURCE_BUFFER_SIZE + 1];
    const size_t length = source->end - source->next;
    memcpy(start, source->next, length);
    start[length] = '\0';
    char *last_line = strrchr(start, '\n');
    if (source->fetched == SOURCE_BUFFER_SIZE && last_line) *last_line = '\0'; // half could mislead

    const char *first = start + strspn(start, " \t\r\n");
    const char *indented = first; // the indent of a drawn row matters
    while (indented > start && isblank((unsigned char)indented[-1])) indented--;
    const int64_t offset = source_offset(source) + (indented - start);
    while (source_offset(source) < offset) source_char(source);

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
