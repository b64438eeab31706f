// A few lines about the model, and a table of its variables.
#include "cli/cosim/describe_forms.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

enum { NAME, CAUSALITY, VARIABILITY, TYPE, START, UNIT, RANGE, COMMENT, COLUMNS };

// A longer cell pushes the rest of its own row aside, and a longer start is cut.
enum { MOST_WIDTH = 60, MOST_START_BYTES = 24 };

typedef char cell[2048];

static bool continues_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

void describe_make_plain(char *text)
{
    char *end = text;
    for (const unsigned char *c = (unsigned char *)text; *c; c++) {
        const bool beyond_ascii = c[0] == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0;
        *end++ = (char)(beyond_ascii || *c < ' ' || *c == 0x7f ? ' ' : *c);
        c += beyond_ascii;
    }
    *end = '\0';
}

static void cut(char *text, size_t most)
{
    if (strlen(text) <= most) return;
    for (most -= 3; most && continues_character(text[most]);) most--;
    memcpy(text + most, "...", 4);
}

// Appends to a cell, and returns whether there is room for more.
__attribute__((format(printf, 2, 3))) static bool add(char *text, const char *format, ...)
{
    const size_t length = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + length, sizeof(cell) - length, format, arguments);
    va_end(arguments);
    const bool fits = strlen(text) < sizeof(cell) - 1;
    cut(text, sizeof(cell) - 2);
    describe_make_plain(text);
    return fits;
}

static const char *comma(const char *text)
{
    return *text ? ", " : "";
}

static void add_number(char *text, const char *name, double number, const char *unit)
{
    if (!isnan(number))
        add(text, "%s%s%s%s", comma(text), name, describe_number(number).text, unit);
}

static void print_line(const char *label, const char *value)
{
    cell text = "";
    if (value) add(text, "%s", value);
    if (*text) printf("%-12s %s\n", label, text);
}

static void print_times(const fmi_description *d)
{
    cell experiment = "", steps = "";
    add_number(experiment, "start ", d->experiment.start, " s");
    add_number(experiment, "stop ", d->experiment.stop, " s");
    add_number(experiment, "step ", d->experiment.step, " s");
    add_number(experiment, "tolerance ", d->experiment.tolerance, "");
    print_line("experiment", *experiment ? experiment : "no default");
    if (d->says_variable_steps || d->says_fixed_steps)
        add(steps, "%s vary", d->says_variable_steps ? "may" : "may not");
    add_number(steps, "fixed internal step ", d->fixed_step, " s");
    print_line("steps", steps);
}

static void print_model(const fmi_description *d, const fmi_contents *contents)
{
    cell kinds = "", platforms = "";
    for (int kind = 0; kind < FMI_KINDS; kind++)
        if (d->kinds[kind]) add(kinds, "%s%s", comma(kinds), fmi_kind_words[kind]);
    for (int i = 0; i < contents->platform_count; i++)
        add(platforms, "%s%s", comma(platforms), contents->platforms[i]);
    if (contents->has_sources) add(platforms, "%ssource code", comma(platforms));
    print_line("model", d->model_name);
    print_line("description", d->comment);
    print_line("FMI", d->version_text);
    print_line("exporter", d->exporter);
    print_line("kinds", kinds);
    print_line("platforms", *platforms ? platforms : "none");
    print_times(d);
    if (!contents->can_run) print_line("can't run", contents->refusal.message);
}

static void add_start(char *text, const fmi_variable *variable)
{
    const char *quote = variable->type == FMI_STRING ? "\"" : "";
    for (size_t i = 0; i < variable->start_count && i < MOST_START_BYTES; i++)
        add(text, "%s%s%.*s%s", i ? " " : "", quote, 2 * MOST_START_BYTES, variable->starts[i],
            quote);
    cut(text, MOST_START_BYTES);
}

// Some exporters write the largest double where they mean no limit.
static void add_range(char *text, const fmi_variable *variable)
{
    const bool has_min = variable->min > -1e308, has_max = variable->max < 1e308;
    if (has_min) add(text, has_max ? "%s to " : ">= %s", describe_number(variable->min).text);
    if (has_max) add(text, has_min ? "%s" : "<= %s", describe_number(variable->max).text);
}

static void add_items(char *text, const fmi_enumeration *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (!add(text, "%s%" PRId64 " = %.*s",
                 i       ? ", "
                 : *text ? " ("
                         : "(",
                 list->items[i].value, (int)sizeof(cell), list->items[i].name))
            return;
    add(text, ")");
}

static void fill_row(cell *row, const fmi_description *d, const fmi_name *name)
{
    const fmi_variable *variable = &d->variables[name->variable];
    for (int i = 0; i < COLUMNS; i++) *row[i] = '\0';
    add(row[NAME], "%s", name->name);
    add(row[CAUSALITY], "%s", variable->causality_word);
    add(row[VARIABILITY], "%s", variable->variability_word);
    add(row[TYPE], "%s", fmi_type_name(d->version, variable->type));
    for (int i = 0; i < variable->dimension_count; i++)
        add(row[TYPE], "%c%" PRIu64 "%s", i ? ',' : '[', describe_size(d, variable->dimensions[i]),
            i + 1 == variable->dimension_count ? "]" : "");
    add_start(row[START], variable);
    if (variable->unit)
        add(row[UNIT], "%.*s%s", (int)sizeof(cell), variable->unit->name,
            variable->relative ? " (relative)" : "");
    add_range(row[RANGE], variable);
    if (name->alias_of)
        add(row[COMMENT], "alias of %.*s", (int)sizeof(cell), name->alias_of);
    else if (variable->comment)
        add(row[COMMENT], "%s", variable->comment);
    if (variable->enumeration) add_items(row[COMMENT], variable->enumeration);
}

static int width_of(const char *text)
{
    int width = 0;
    for (; *text; text++) width += !continues_character(*text);
    return width;
}

static void widen(cell *row, int *widths)
{
    for (int i = 0; i < COLUMNS; i++) {
        const int width = width_of(row[i]);
        if (width > widths[i] && width <= MOST_WIDTH) widths[i] = width;
    }
}

static void print_row(cell *row, int *widths) // NOLINT(readability-non-const-parameter): as widen
{
    int ahead = 0; // from the cursor to the start of this column
    for (int i = 0; i < COLUMNS; i++) {
        if (*row[i]) {
            const int gap = i > 0 && ahead < 2 ? 2 : ahead;
            printf("%*s%s", gap, "", row[i]);
            ahead -= gap + width_of(row[i]);
        }
        ahead += widths[i] + 2;
    }
    putchar('\n');
}

static void visit_rows(const fmi_description *d, void (*visit)(cell *row, int *widths), int *widths)
{
    static const char *const order[] = {
        "input",       "output", "structuralParameter", "parameter", "calculatedParameter",
        "independent", "local"};
    cell row[COLUMNS] = {"name",  "causality", "variability", "type",
                         "start", "unit",      "range",       "description"};
    visit(row, widths);
    for (size_t group = 0; group < sizeof order / sizeof *order; group++)
        for (size_t i = 0; i < d->name_count; i++) {
            if (strcmp(d->variables[d->names[i].variable].causality_word, order[group]) != 0)
                continue;
            fill_row(row, d, &d->names[i]);
            visit(row, widths);
        }
}

void describe_as_text(const fmi_archive *archive, const fmi_contents *contents)
{
    int widths[COLUMNS] = {0};
    print_model(&archive->description, contents);
    putchar('\n');
    visit_rows(&archive->description, widen, widths);
    visit_rows(&archive->description, print_row, widths);
}
