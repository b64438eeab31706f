// Reads back the stats of a run that is resumed. The file may end in rows from after the
// checkpoint, the last of them cut off, and an editor or a spreadsheet may have saved it again.
#include "cli/run.h"

#include "io/source.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    file_source source;
    char line[SOURCE_LINE_SIZE];  // what doesn't fit is dropped; no row is that long
    char words[SOURCE_LINE_SIZE]; // the line again, cut into its fields
    const char *fields[2];
    int field_count;
} stats_reader;

// Moves to the next line that has a field. Commas, semicolons and tabs all separate.
static bool read_fields(stats_reader *reader)
{
    static const char filler[] = ",;\t\" ";
    reader->field_count = 0;
    while (reader->field_count == 0 && source_peek(&reader->source) != EOF) {
        source_line(&reader->source, reader->line);
        memcpy(reader->words, reader->line, sizeof reader->words);
        char *rest = reader->words;
        for (const char *field; (field = strsep(&rest, filler));) {
            if (*field && reader->field_count < 2) reader->fields[reader->field_count] = field;
            reader->field_count += *field != '\0';
        }
    }
    return reader->field_count > 0;
}

static bool check_header(const stats_reader *reader, halolife_error *error)
{
    if (reader->field_count == 2 && strcasecmp(reader->fields[0], "generation") == 0 &&
        strcasecmp(reader->fields[1], "population") == 0)
        return true;
    return error_invalid(error,
                         "line %" PRId64
                         " must be just the header generation,population in UTF-8, not '%.80s'",
                         reader->source.line, reader->line);
}

static bool parse_row(const stats_reader *reader, int64_t row[2], halolife_error *error)
{
    bool ok = reader->field_count == 2;
    for (int i = 0; ok && i < 2; i++) {
        const char *field = reader->fields[i];
        errno = 0;
        row[i] = strtoll(field, NULL, 10);
        ok = !errno && !field[strspn(field, "0123456789")];
    }
    return ok ||
           error_invalid(error,
                         "line %" PRId64 " must be two whole numbers in plain digits, not '%.80s'",
                         reader->source.line, reader->line);
}

static bool check_row(const life_run *run, const stats_reader *reader, const int64_t row[2],
                      int64_t expected, halolife_error *error)
{
    if (row[0] != expected)
        return error_invalid(error,
                             "line %" PRId64 " has generation %" PRId64
                             " where --stats-every %" PRId64 " calls for %" PRId64,
                             reader->source.line, row[0], run->options.stats_every, expected);
    if ((row[0] == run->origin.generation && row[1] != run->origin_population) ||
        (row[0] == run->scene.generation && row[1] != run->first_population))
        return error_invalid(error, "line %" PRId64 " has the population of a different run",
                             reader->source.line);
    return true;
}

// Rows after the checkpoint are dropped, so they must be a run's leftovers and not, say, sorted.
static bool check_rest(const life_run *run, const stats_reader *reader, int64_t expected,
                       halolife_error *error)
{
    int64_t row[2];
    bool whole = parse_row(reader, row, error);
    return !whole || check_row(run, reader, row, expected, error);
}

static bool copy_rows(const life_run *run, stats_reader *reader, FILE *copy, int64_t *first,
                      halolife_error *error)
{
    int64_t every = run->options.stats_every, origin = run->origin.generation;
    int64_t last = run->scene.generation - run_since_due(run, every), row[2];
    if (!read_fields(reader)) return true;
    if (!check_header(reader, error)) return false;
    if (!read_fields(reader)) return true;
    if (!parse_row(reader, row, error)) return false;
    if (row[0] > last) return check_rest(run, reader, last + every, error);

    // A file begins after the origin if --stats was first given to a resumed run.
    *first = row[0] < origin ? origin : row[0] - (row[0] - origin) % every;
    for (int64_t expected = *first;; expected += every) {
        if (!check_row(run, reader, row, expected, error)) return false;
        run_stats_print_row(copy, row[0], row[1]);
        bool more = read_fields(reader);
        if (expected == last) return !more || check_rest(run, reader, last + every, error);
        if (!more)
            return error_invalid(error, "it ends at generation %" PRId64 " and not %" PRId64,
                                 expected, last);
        if (!parse_row(reader, row, error)) return false;
    }
}

bool run_stats_read(const life_run *run, FILE *copy, int64_t *first, halolife_error *error)
{
    const char *path = run->options.stats;
    *first = -1;
    if (access(path, F_OK) != 0 && errno == ENOENT) return true;
    halolife_error cause;
    stats_reader reader;
    bool ok = source_open(&reader.source, path, &cause) &&
              source_close(&reader.source, copy_rows(run, &reader, copy, first, &cause));
    return ok || error_invalid(error,
                               "can't go on with the stats in %s: %s; mend it, or move it away to "
                               "begin new stats at the checkpoint",
                               path, cause.message);
}
