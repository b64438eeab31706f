// The JSON is printed piece by piece, as jansson has no UInt64 and would hold all of it in memory.
#include "cli/cosim/describe_forms.h"
#include "cli/print.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const char *const spaces = " \t\r\n";

// Each of these prints `before` and then its value.
static void put_text(const char *before, const char *text)
{
    json_t *string = print_name_as_json(text);
    char *quoted = json_dumps(string, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    fputs(before, stdout);
    for (const char *c = quoted ? quoted : "null"; *c; c++)
        *c == '\x7f' ? fputs("\\u007F", stdout) : putchar(*c);
    free(quoted);
    json_decref(string);
}

static void put_number(const char *before, double number)
{
    printf("%s%s", before, isfinite(number) ? describe_number(number).text : "null");
}

static void put_boolean(const char *before, bool truth)
{
    printf("%s%s", before, truth ? "true" : "false");
}

static const char *comma(size_t index)
{
    return index ? ", " : "";
}

static bool is_word(const char *text, size_t length, const char *word)
{
    return length == strlen(word) && strncmp(text, word, length) == 0;
}

// JSON has no number for inf, -inf and nan, so they are strings.
static void put_value(const char *before, fmi_type type, const char *text, size_t length)
{
    char *end;
    const long double whole = strtold(text, &end);
    const bool is_number = length && end == text + length, is_real = type <= FMI_FLOAT64;
    const bool yes = is_word(text, length, "true") || is_word(text, length, "1");
    const bool no = is_word(text, length, "false") || is_word(text, length, "0");
    const double real = strtod(text, NULL);
    if (type == FMI_BOOLEAN && (yes || no))
        put_boolean(before, yes);
    else if (type == FMI_BOOLEAN || !is_number)
        put_text(before, NULL);
    else if (!isfinite(real))
        put_text(before, isnan(real) ? "nan" : real > 0 ? "inf" : "-inf");
    else if (is_real || whole != truncl(whole))
        put_number(before, real);
    else
        printf("%s%.0Lf", before, whole);
}

static void put_values(const fmi_variable *variable)
{
    const bool is_array = variable->dimension_count;
    if (!fmi_is_number(variable->type)) {
        for (size_t i = 0; i < (is_array ? variable->start_count : 1); i++)
            put_text(comma(i), variable->starts[i]);
        return;
    }
    const char *text = variable->starts[0] + strspn(variable->starts[0], spaces);
    for (size_t i = 0; is_array ? *text : i == 0; i++) {
        const size_t length = strcspn(text, spaces);
        put_value(comma(i), variable->type, text, length);
        text += length + strspn(text + length, spaces);
    }
}

static void put_start(const fmi_variable *variable)
{
    const bool is_list = variable->start_count && variable->dimension_count;
    printf(", \"start\": %s", is_list ? "[" : variable->start_count ? "" : "null");
    if (variable->start_count) put_values(variable);
    if (is_list) putchar(']');
}

static void put_variable(const char *before, const fmi_description *d, const fmi_name *name)
{
    const fmi_variable *variable = &d->variables[name->variable];
    fputs(before, stdout);
    put_text("{\"name\": ", name->name);
    put_text(", \"alias_of\": ", name->alias_of);
    put_text(", \"causality\": ", variable->causality_word);
    put_text(", \"variability\": ", variable->variability_word);
    put_text(", \"type\": ", fmi_type_name(d->version, variable->type));
    printf(", \"shape\": [");
    for (int i = 0; i < variable->dimension_count; i++)
        printf("%s%" PRIu64, comma(i), describe_size(d, variable->dimensions[i]));
    putchar(']');
    put_start(variable);
    put_text(", \"unit\": ", variable->unit ? variable->unit->name : NULL);
    put_boolean(", \"relative\": ", variable->relative);
    put_number(", \"min\": ", variable->min);
    put_number(", \"max\": ", variable->max);
    put_text(", \"enumeration\": ", variable->enumeration ? variable->enumeration->name : NULL);
    put_text(", \"description\": ", variable->comment);
    putchar('}');
}

static void put_enumerations(const fmi_description *d)
{
    printf(", \"enumerations\": {");
    for (size_t i = 0; i < d->enumeration_count; i++) {
        const fmi_enumeration *list = d->enumerations[i];
        put_text(comma(i), list->name);
        for (size_t j = 0; j < list->count; j++) {
            put_text(j ? ", {\"name\": " : ": [{\"name\": ", list->items[j].name);
            printf(", \"value\": %" PRId64 "}", list->items[j].value);
        }
        putchar(']');
    }
    putchar('}');
}

static void put_times(const fmi_description *d)
{
    put_number(", \"experiment\": {\"start\": ", d->experiment.start);
    put_number(", \"stop\": ", d->experiment.stop);
    put_number(", \"step\": ", d->experiment.step);
    put_number(", \"tolerance\": ", d->experiment.tolerance);
    put_number("}, \"fixed_step\": ", d->fixed_step);
    printf(", \"variable_steps\": %s", d->says_variable_steps ? "true"
                                       : d->says_fixed_steps  ? "false"
                                                              : "null");
}

void describe_as_json(const fmi_archive *archive, const fmi_contents *contents)
{
    const fmi_description *d = &archive->description;
    put_text("{\"name\": ", d->model_name);
    put_text(", \"description\": ", d->comment);
    put_text(", \"fmi_version\": ", d->version_text);
    put_text(", \"exporter\": ", d->exporter);
    printf(", \"kinds\": [");
    for (int kind = 0, count = 0; kind < FMI_KINDS; kind++)
        if (d->kinds[kind]) put_text(comma(count++), fmi_kind_words[kind]);
    printf("], \"platforms\": [");
    for (int i = 0; i < contents->platform_count; i++) put_text(comma(i), contents->platforms[i]);
    put_boolean("], \"sources\": ", contents->has_sources);
    put_text(", \"refusal\": ", contents->can_run ? NULL : contents->refusal.message);
    put_times(d);
    printf(", \"variables\": [");
    for (size_t i = 0; i < d->name_count; i++) put_variable(comma(i), d, &d->names[i]);
    putchar(']');
    put_enumerations(d);
    puts("}");
}
