#include "formats/pattern.h"

#include "formats/recognise.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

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

    const char *foreign = recognise_foreign(first);
    if (foreign) return error_invalid(source->error, "%s is %s", source->path, foreign);
    return recognise_format(first)(reader);
}

bool pattern_read(const char *path, const pattern_pass *pass, pattern_facts *facts,
                  halolife_error *error)
{
    *facts = (pattern_facts){.rule = RULE_CONWAY};
    pattern_reader reader = {.pass = pass, .facts = facts};
    if (pass->feed.read)
        source_open_feed(&reader.source, path, pass->feed, error);
    else if (!source_open(&reader.source, path, error))
        return false;
    reader.source.attend = pass->attend;
    const bool ok = read_any(&reader);
    // A gzip stream's own check is at its very end, after whatever the format ignores.
    if (ok && !facts->raster_skipped) source_skip_rest(&reader.source);
    facts->checksum = reader.source.checksum;
    return source_close(&reader.source, ok);
}

double pattern_count_tiles(const pattern_facts *facts)
{
    const double rows = (double)(facts->live.bottom - facts->live.top);
    const double cols = (double)(facts->live.right - facts->live.left);
    const double in_box = (2 + rows / TILE_SIDE) * (2 + cols / TILE_SIDE);
    return facts->run_tiles > 0 ? fmin(facts->run_tiles, in_box) : in_box;
}
