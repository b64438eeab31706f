// What the rows of a CSV file mean: a header, perhaps units, and then numbers.
#include "cosim/table.h"

#include "cosim/table_cells.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { MOST_CELLS = 1000000000 };

static const cell_scale unscaled = {1, 0};

// The first cell with a decimal mark, which all others must share.
typedef struct {
    char mark;
    bool certain; // some cell shows that it doesn't set off thousands
    int64_t line;
    int column;
    char text[16];
} mark_seen;

typedef struct {
    signal_table *table;
    halolife_error *error;
    bool keep;
    int64_t room; // in rows
    table_column time;
    cell_scale time_scale;
    mark_seen decimal;
    cell_reader cells;
} table_reader;

// The index counts the file's columns from 0, which is the time.
static table_column *column_at(table_reader *reader, int index)
{
    return index ? &reader->table->columns[index - 1] : &reader->time;
}

#define refuse_cell(reader, index, ...)                                                            \
    cells_invalid(&(reader)->cells, index, column_at(reader, index)->name, __VA_ARGS__)

static const char *next_cell(const char *cell)
{
    return cell + strlen(cell) + 1;
}

static bool copy_trimmed(const table_reader *reader, char **copy, const char *text, size_t length)
{
    length = cells_trim(&text, length);
    *copy = length ? pool_copy(&reader->table->pool, text, length + 1, reader->error) : NULL;
    if (*copy) (*copy)[length] = '\0';
    return *copy || !length;
}

static bool check_utf8(const table_reader *reader, int index, const char *cell)
{
    const uint8_t stray = cell[cells_utf8_length(cell, INT_MAX)];
    return !stray ||
           cells_invalid(&reader->cells, index, NULL,
                         "the byte 0x%02X isn't UTF-8; save the file as CSV in UTF-8", stray);
}

// The bracket that matches the text's last character, or NULL.
static const char *find_bracket(const char *text)
{
    const char *end = text + strlen(text);
    if (end == text || (end[-1] != ']' && end[-1] != ')')) return NULL;
    const char close = end[-1], open = close == ']' ? '[' : '(';
    for (int depth = 0; end-- > text;)
        if (!(depth += (*end == close) - (*end == open))) return end;
    return NULL;
}

// The bracket that opens a heading's unit, or NULL. Unless a blank comes before it, "[1,2]" is an
// index and "(x)" an argument.
static const char *find_unit(const char *heading, bool is_time)
{
    const char *bracket = find_bracket(heading), *name = heading;
    if (!bracket || is_time) return bracket;
    const size_t length = cells_trim(&name, bracket - heading);
    if (name + length < bracket) return bracket;
    return *bracket == '[' && strcmp(bracket + 1 + strspn(bracket + 1, "0123456789, "), "]") != 0
               ? bracket
               : NULL;
}

// Skips the apostrophe that csv_output.c adds for spreadsheets, but not that of a 'Modelica name'.
static const char *pass_apostrophe(const char *heading)
{
    if (*heading != '\'') return heading;
    const char *name = heading + 1 + strspn(heading + 1, " ");
    const char after_numeric = name[strspn(name, "0123456789 .,:/eE%$()+-")];
    return strchr("=+-@'", *name) || !after_numeric || after_numeric == '[' ? name : heading;
}

static bool read_heading(table_reader *reader, int index, const char *cell)
{
    table_column *column = column_at(reader, index);
    *column = (table_column){.least = INFINITY, .most = -INFINITY};
    const char *name = pass_apostrophe(cell), *unit = find_unit(name, index == 0);
    return check_utf8(reader, index, cell) &&
           copy_trimmed(reader, &column->heading, cell, strlen(cell)) &&
           copy_trimmed(reader, &column->name, name, unit ? (size_t)(unit - name) : strlen(name)) &&
           (!unit || copy_trimmed(reader, &column->unit, unit + 1, strlen(unit) - 2)) &&
           (column->name || refuse_cell(reader, index, "the column has no name"));
}

static const cell_scale *find_time_scale(const char *unit)
{
    static const struct {
        const char *names[5];
        cell_scale scale;
    } units[] = {
        {{"s", "sec", "secs", "second", "seconds"}, {1, 0}},
        {{"ms", "msec", "milliseconds"}, {1, -3}},
        {{"us", "\xc2\xb5s", "\xce\xbcs", "usec", "microseconds"}, {1, -6}},
        {{"ns", "nanoseconds"}, {1, -9}},
        {{"m", "min", "minutes"}, {6, 1}},
        {{"h", "hr", "hours"}, {36, 2}},
    };
    for (size_t i = 0; unit && i < sizeof units / sizeof *units; i++)
        for (int k = 0; k < 5 && units[i].names[k]; k++)
            if (!strcasecmp(unit, units[i].names[k])) return &units[i].scale;
    return NULL;
}

static bool check_time_heading(table_reader *reader)
{
    const table_column *time = &reader->time;
    if (!cells_parse_number(time->heading, unscaled, &(cell_number){0}))
        return cells_invalid(&reader->cells, -1, NULL,
                             "numbers come before any header; begin with a line such as "
                             "time,speed, with no # before it");
    if (strcasecmp(time->name, "time") != 0 && strcasecmp(time->name, "t") != 0)
        return cells_invalid(&reader->cells, 0, NULL,
                             "the header must begin with time and a comma, semicolon or tab, not "
                             "\"%.*s\"; put # before a line that is a comment",
                             CELL_EXCERPT(time->heading));
    const cell_scale *scale = time->unit ? find_time_scale(time->unit) : &unscaled;
    if (!scale)
        return refuse_cell(reader, 0, "the unit \"%.*s\" is none of ns, us, ms, s, min and h",
                           CELL_EXCERPT(time->unit));
    reader->time_scale = *scale;
    return true;
}

static int compare_names(const void *left, const void *right, void *reader)
{
    const int a = *(const int *)left, b = *(const int *)right;
    const int order = strcmp(column_at(reader, a)->name, column_at(reader, b)->name);
    return order ? order : a - b;
}

static bool check_names_differ(table_reader *reader)
{
    const int count = reader->cells.filled;
    int *order;
    if (!pool_fill(&reader->table->pool, order, count, reader->error)) return false;
    for (int i = 0; i < count; i++) order[i] = i;
    qsort_r(order, count, sizeof *order, compare_names, reader);
    for (int i = 1; i < count; i++)
        if (!strcmp(column_at(reader, order[i - 1])->name, column_at(reader, order[i])->name))
            return refuse_cell(reader, order[i], "column %d has the same name", order[i - 1] + 1);
    return true;
}

static bool read_header(table_reader *reader)
{
    signal_table *table = reader->table;
    cell_reader *cells = &reader->cells;
    if (!cells_read_row(cells)) return false;
    if (!cells->count) return error_invalid(reader->error, "%s has no header or rows", table->path);
    const char *cell = cells->text;
    if (!read_heading(reader, 0, cell) || !check_time_heading(reader)) return false;
    if (cells->filled < 2) return cells_invalid(cells, -1, NULL, "no column follows the time");
    if (!pool_fill(&table->pool, table->columns, cells->filled - 1, reader->error)) return false;
    table->column_count = cells->filled - 1;
    for (int i = 1; i < cells->filled; i++)
        if (!read_heading(reader, i, cell = next_cell(cell))) return false;
    return check_names_differ(reader);
}

// In a row of units, each may stand in brackets.
static bool copy_unit(const table_reader *reader, char **unit, const char *cell)
{
    const size_t brackets = find_bracket(cell) == cell;
    return copy_trimmed(reader, unit, cell + brackets, strlen(cell) - 2 * brackets);
}

static bool read_unit(table_reader *reader, int index, const char *cell)
{
    table_column *column = column_at(reader, index);
    char *unit;
    if (!check_utf8(reader, index, cell) || !copy_unit(reader, &unit, cell)) return false;
    if (!column->unit) column->unit = unit;
    return !unit || !strcmp(unit, column->unit) ||
           refuse_cell(reader, index, "the unit \"%.*s\" is not the header's \"%.*s\"",
                       CELL_EXCERPT(cell), CELL_EXCERPT(column->unit));
}

static bool refuse_width(const table_reader *reader)
{
    const cell_reader *cells = &reader->cells;
    const int wanted = reader->table->column_count + 1;
    const int count = cells->count < wanted ? cells->count : cells->filled;
    const char *hint = "";
    if (count < wanted && !cells->source->line_ended) hint = "; the file seems to be cut off";
    if (count > wanted && cells->separator == ',') hint = "; is there a comma within a number?";
    return cells_invalid(cells, -1, NULL, "the row has %d cell%s, and the header has %d%s", count,
                         count == 1 ? "" : "s", wanted, hint);
}

// Goes to the first row of numbers. A row before it holds units if it begins with a time unit.
static bool read_units(table_reader *reader)
{
    cell_reader *cells = &reader->cells;
    char *first;
    if (!cells_read_row(cells)) return false;
    if (!cells->count) return true;
    if (!copy_unit(reader, &first, cells->text)) return false;
    const cell_scale *scale = find_time_scale(first);
    if (!scale) return true;
    reader->time_scale = *scale;
    if (cells->filled > reader->table->column_count + 1) return refuse_width(reader);
    const char *cell = cells->text;
    for (int i = 0; i < cells->filled; i++, cell = next_cell(cell))
        if (!read_unit(reader, i, cell)) return false;
    return cells_read_row(cells);
}

static bool note_mark(table_reader *reader, int index, const char *cell, cell_number number)
{
    mark_seen *seen = &reader->decimal;
    if (!seen->mark) {
        *seen = (mark_seen){number.mark, .line = reader->cells.line, .column = index};
        snprintf(seen->text, sizeof seen->text, "%s", cell);
    }
    seen->certain |= !number.grouped;
    return number.mark == seen->mark ||
           refuse_cell(reader, index,
                       "\"%.*s\" has a %s, but line %" PRId64 ", column %d has a %s; use one "
                       "decimal mark, and no thousands separators",
                       CELL_EXCERPT(cell), number.mark == ',' ? "comma" : "point", seen->line,
                       seen->column + 1, seen->mark == ',' ? "comma" : "point");
}

// Refuses a file in which every mark might be a thousands separator. A point can't be one in a file
// with commas between its cells.
static bool check_mark(table_reader *reader)
{
    const mark_seen *seen = &reader->decimal;
    if (!seen->mark || seen->certain || (seen->mark == '.' && reader->cells.separator == ','))
        return true;
    reader->cells.line = seen->line;
    return refuse_cell(reader, seen->column,
                       "\"%s\" may have a decimal mark or a thousands separator, and no other "
                       "cell shows which; write %s0, or save the numbers without separators",
                       seen->text, seen->text);
}

static bool read_value(table_reader *reader, int index, const char *cell, double *value)
{
    cell_number number;
    const char *fault = cells_parse_number(cell, index ? unscaled : reader->time_scale, &number);
    if (!fault) {
        *value = number.value;
        return !number.mark || note_mark(reader, index, cell, number);
    }
    *value = !strcasecmp(cell, "true");
    if (index && (*value || !strcasecmp(cell, "false"))) {
        column_at(reader, index)->has_booleans = true;
        return true;
    }
    if (!*cell) return refuse_cell(reader, index, "the cell is empty");
    return check_utf8(reader, index, cell) &&
           refuse_cell(reader, index, "\"%.*s\" %s", CELL_EXCERPT(cell), fault);
}

// Loggers have columns of text too, so a bad cell makes only its own column unusable.
static bool read_signal(table_reader *reader, int index, const char *cell, double *value)
{
    table_column *column = column_at(reader, index);
    if (!column->fault && read_value(reader, index, cell, value)) return true;
    *value = 0;
    const char *cause = reader->error->message;
    return column->fault || copy_trimmed(reader, &column->fault, cause, strlen(cause));
}

static void note_value(table_column *column, double value, int64_t line)
{
    if (value < column->least) column->least = value, column->least_line = line;
    if (value > column->most) column->most = value, column->most_line = line;
    if (!column->fraction_line && value != trunc(value)) column->fraction_line = line;
}

// Where the next row goes. If rows aren't kept, each takes the place of the last.
static double *make_room(table_reader *reader)
{
    signal_table *table = reader->table;
    const int64_t width = table->column_count + 1, row = reader->keep ? table->row_count : 0;
    if (row == reader->room) {
        reader->room += reader->room / 2 + 1;
        double *cells = realloc(table->cells, reader->room * width * sizeof *cells);
        if (!cells) return NULL;
        table->cells = cells;
    }
    return table->cells + row * width;
}

static bool read_row(table_reader *reader)
{
    signal_table *table = reader->table;
    const cell_reader *cells = &reader->cells;
    const int width = table->column_count + 1;
    if (cells->count < width || cells->filled > width) return refuse_width(reader);
    if ((table->row_count + 1) * width > MOST_CELLS)
        return cells_invalid(cells, -1, NULL, "the table has over 1,000 million cells");
    double *row = make_room(reader);
    if (!row) return error_failed(reader->error, "no memory for the rows of %s", table->path);
    const char *cell = cells->text;
    for (int i = 0; i < width; i++, cell = next_cell(cell)) {
        if (!(i ? read_signal : read_value)(reader, i, cell, &row[i])) return false;
        if (i == 0 && row[0] < reader->time.most)
            return refuse_cell(reader, 0,
                               "%.*s is earlier than the time in line %" PRId64
                               "; sort the rows by time",
                               CELL_EXCERPT(cell), reader->time.most_line);
        note_value(column_at(reader, i), row[i], cells->line);
    }
    table->fingerprint = XXH3_64bits_withSeed(row, width * sizeof *row, table->fingerprint);
    table->row_count++;
    return true;
}

static uint64_t hash_text(const char *text, uint64_t before)
{
    return XXH3_64bits_withSeed(text, text ? strlen(text) : 0, before);
}

static bool read_all(table_reader *reader)
{
    signal_table *table = reader->table;
    if (!read_header(reader) || !read_units(reader)) return false;
    while (reader->cells.count)
        if (!read_row(reader) || !cells_read_row(&reader->cells)) return false;
    if (!table->row_count)
        return error_invalid(reader->error, "%s has no rows below its header", table->path);
    table->first_time = reader->time.least;
    table->last_time = reader->time.most;
    for (const table_column *c = table->columns; c < table->columns + table->column_count; c++)
        table->fingerprint = hash_text(c->unit, hash_text(c->name, table->fingerprint));
    return check_mark(reader);
}

bool table_read(signal_table *table, const char *path, bool keep, halolife_error *error)
{
    *table = (signal_table){path};
    table_reader reader = {table, error, keep};
    if (!cells_open(&reader.cells, path, error)) return false;
    const bool ok = cells_close(&reader.cells, read_all(&reader));
    if (!keep) {
        free(table->cells);
        table->cells = NULL;
    }
    return ok;
}

void table_free(signal_table *table)
{
    pool_free(&table->pool);
    free(table->cells);
    *table = (signal_table){0};
}
