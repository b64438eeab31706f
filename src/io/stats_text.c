// The file of a run that is resumed may end in rows from after the checkpoint, the last of them cut
// off, and an editor or a spreadsheet may have saved it again.
#include "io/stats_text.h"

#include "files/source.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void stats_print_header(FILE *stream)
{
    fputs("generation,population\n", stream);
}

void stats_print_row(FILE *stream, stats_row row)
{
    fprintf(stream, "%" PRId64 ",%" PRId64 "\n", row.generation, row.population);
}

void stats_rescue_name(const char *checkpoint, char name[PATH_MAX])
{
    snprintf(name, PATH_MAX, "%s.latest-stats.csv", checkpoint);
}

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

static bool contradicts(const int64_t row[2], stats_row known)
{
    return row[0] == known.generation && known.population >= 0 && row[1] != known.population;
}

static bool check_row(const stats_plan *plan, const stats_reader *reader, const int64_t row[2],
                      int64_t expected, halolife_error *error)
{
    if (row[0] != expected)
        return error_invalid(error,
                             "line %" PRId64 " has generation %" PRId64
                             " where --stats-every %" PRId64 " calls for %" PRId64,
                             reader->source.line, row[0], plan->every, expected);
    if (contradicts(row, plan->origin) || contradicts(row, plan->start))
        return error_invalid(error, "line %" PRId64 " has the population of a different run",
                             reader->source.line);
    return true;
}

// Rows after the checkpoint are dropped, so the first of them must be the next row or be cut off.
// Anything else, as in a file that was sorted, could lose rows that are needed.
static bool check_rest(const stats_plan *plan, const stats_reader *reader, int64_t expected,
                       halolife_error *error)
{
    int64_t row[2];
    return !parse_row(reader, row, error) || check_row(plan, reader, row, expected, error);
}

// Copies the rows up to the generation `last`.
static bool copy_rows(const stats_plan *plan, stats_reader *reader, int64_t last, FILE *copy,
                      int64_t *first, halolife_error *error)
{
    int64_t every = plan->every, origin = plan->origin.generation, row[2];
    if (!read_fields(reader)) return true;
    if (!check_header(reader, error)) return false;
    if (!read_fields(reader)) return true;
    if (!parse_row(reader, row, error)) return false;
    if (row[0] > last) return check_rest(plan, reader, last + every, error);

    // A file begins after the origin if --stats was first given to a resumed run.
    int64_t expected = row[0] < origin ? origin : row[0] - (row[0] - origin) % every;
    if (*first < 0) *first = expected;
    for (;; expected += every) {
        if (!check_row(plan, reader, row, expected, error)) return false;
        if (copy) stats_print_row(copy, (stats_row){row[0], row[1]});
        bool more = read_fields(reader);
        if (expected == last) return !more || check_rest(plan, reader, last + every, error);
        if (!more)
            return error_invalid(error, "it ends at generation %" PRId64 " and not %" PRId64,
                                 expected, last);
        if (!parse_row(reader, row, error)) return false;
    }
}

static bool copy_file(const stats_plan *plan, const char *path, int64_t last, FILE *copy,
                      int64_t *first, halolife_error *error)
{
    halolife_error cause;
    stats_reader reader;
    bool ok = source_open(&reader.source, path, &cause) &&
              source_close(&reader.source, copy_rows(plan, &reader, last, copy, first, &cause));
    return ok || error_invalid(error,
                               "can't go on with the stats in %s: %s; mend it, or move it away to "
                               "begin new stats at the checkpoint",
                               path, cause.message);
}

// The generation of a file's first row, or -1.
static int64_t first_generation(const char *path)
{
    halolife_error cause;
    stats_reader reader;
    int64_t row[2];
    if (!source_open(&reader.source, path, &cause)) return -1;
    bool ok = read_fields(&reader) && check_header(&reader, &cause) && read_fields(&reader) &&
              parse_row(&reader, row, &cause);
    return source_close(&reader.source, ok) && ok ? row[0] : -1;
}

bool stats_read(const stats_plan *plan, FILE *copy, int64_t *first, halolife_error *error)
{
    *first = -1;
    if (access(plan->path, F_OK) != 0 && errno == ENOENT) return true;
    char rescue[PATH_MAX];
    stats_rescue_name(plan->checkpoint, rescue);
    const int64_t last = stats_last_due(plan), rescued = first_generation(rescue);
    if (rescued < 0 || rescued > last) return copy_file(plan, plan->path, last, copy, first, error);
    return copy_file(plan, plan->path, rescued - plan->every, copy, first, error) &&
           copy_file(plan, rescue, last, copy, first, error);
}
