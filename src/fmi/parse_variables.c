// <ModelVariables>.
#include "fmi/parse.h"

#include <math.h>
#include <stdlib.h>

static bool add_name(parser *p, attributes all, bool alias)
{
    fmi_description *d = p->description;
    if (!parse_extend(p, d->names, d->name_count)) return false;
    fmi_name *name = &d->names[d->name_count++];
    *name = (fmi_name){.variable = d->count - 1};
    if (alias) name->alias_of = name[-1].alias_of ? name[-1].alias_of : name[-1].name;
    return parse_copy(p, all, "name", &name->name);
}

static fmi_type type_named(int version, const char *element)
{
    if (version == 2 && is(element, "Real")) return FMI_FLOAT64;
    if (version == 2 && is(element, "Integer")) return FMI_INT32;
    fmi_type type = 0;
    while (type < FMI_TYPES && !is(element, fmi_types[type].name)) type++;
    return type;
}

// The list's own copy of the text, or NULL if it isn't in the list. The list ends in NULL.
static const char *one_of(const char *text, const char *const *words)
{
    while (*words && !is(text, *words)) words++;
    return *words;
}

static void read_role(fmi_variable *variable, attributes all)
{
    static const char *const causalities[] = {
        "input",       "output", "parameter", "structuralParameter", "calculatedParameter",
        "independent", NULL};
    static const char *const variabilities[] = {"constant", "fixed", "tunable", "discrete", NULL};
    const char *causality = one_of(parse_attribute(all, "causality"), causalities),
               *initial = parse_attribute(all, "initial");
    variable->causality_word = causality ? causality : "local";
    variable->variability_word = one_of(parse_attribute(all, "variability"), variabilities);
    variable->independent = is(causality, "independent");
    const bool constant = is(variable->variability_word, "constant");
    const fmi_causality kind = is(causality, "input")                 ? FMI_INPUT
                               : is(causality, "output")              ? FMI_OUTPUT
                               : is(causality, "structuralParameter") ? FMI_STRUCTURAL
                                                                      : FMI_OTHER;
    const bool exact = initial ? is(initial, "exact")
                               : constant || kind == FMI_INPUT || kind == FMI_STRUCTURAL ||
                                     is(causality, "parameter");
    variable->causality = kind;
    variable->takes_start = !constant && (exact || is(initial, "approx"));
    variable->needs_all = !exact; // until the model structure says more
}

static bool add_start(parser *p, fmi_variable *variable, const char *text)
{
    return !text ||
           (parse_extend(p, variable->starts, variable->start_count) &&
            (variable->starts[variable->start_count++] = parse_keep(p, text, strlen(text) + 1)));
}

// Reads the attributes that FMI 2 puts on the type's element, such as <Real>, inside the variable.
static bool read_typed(parser *p, fmi_variable *variable, attributes all)
{
    type_facts *stated = &p->stated[p->description->count - 1];
    const char *start = parse_attribute(all, "start");
    variable->start = start ? strtoull(start, NULL, 10) : 0;
    *stated = (type_facts){0};
    return add_start(p, variable, start) && parse_facts(p, all, stated) &&
           parse_text(p, all, "declaredType", &stated->type_name);
}

static bool read_variable(parser *p, const char *element, attributes all)
{
    fmi_description *d = p->description;
    const fmi_type type = type_named(d->version, element);
    p->in_entry = d->version == 2 ? is(element, "ScalarVariable") : type < FMI_TYPES;
    if (!p->in_entry) return true;
    if (p->references) return refuse(p, "the variables come in two lists");
    uint64_t reference;
    if (!parse_number(p, all, "valueReference", UINT32_MAX, &reference) ||
        !parse_extend(p, d->variables, d->count) || !parse_extend(p, p->stated, d->count))
        return false;
    fmi_variable *variable = &d->variables[d->count++];
    *variable = (fmi_variable){(uint32_t)reference, type, .min = NAN, .max = NAN};
    d->has_clocks |= type == FMI_CLOCK;
    read_role(variable, all);
    return add_name(p, all, false) && parse_text(p, all, "description", &variable->comment) &&
           (d->version == 2 || read_typed(p, variable, all));
}

// The dimension's `variable` holds a value reference until parse_end_variables makes it an index.
static bool read_dimension(parser *p, fmi_variable *variable, attributes all)
{
    const bool fixed = parse_attribute(all, "start");
    uint64_t number;
    if (variable->dimension_count == FMI_MOST_DIMENSIONS)
        return refuse(p, "an array has more than %d dimensions", FMI_MOST_DIMENSIONS);
    if (!parse_number(p, all, fixed ? "start" : "valueReference", UINT32_MAX, &number) ||
        !parse_extend(p, variable->dimensions, variable->dimension_count))
        return false;
    variable->dimensions[variable->dimension_count++] =
        (fmi_dimension){number, fixed ? -1 : (int64_t)number};
    return true;
}

static bool read_within_variable(parser *p, const char *element, attributes all)
{
    fmi_description *d = p->description;
    fmi_variable *variable = &d->variables[d->count - 1];
    if (d->version == 2) {
        if (variable->type < FMI_TYPES) return true;
        variable->type = type_named(2, element);
        return variable->type == FMI_TYPES || read_typed(p, variable, all);
    }
    if (is(element, "Dimension")) return read_dimension(p, variable, all);
    if (is(element, "Start")) return add_start(p, variable, parse_attribute(all, "value"));
    return !is(element, "Alias") || add_name(p, all, true);
}

bool parse_in_variables(parser *p, const char *element, attributes all)
{
    if (p->depth == 3) return read_variable(p, element, all);
    return p->depth != 4 || !p->in_entry || read_within_variable(p, element, all);
}

// Only a real that is no parameter can be continuous, and is so by default.
static const char *default_variability(const fmi_variable *variable)
{
    if (strcasestr(variable->causality_word, "parameter")) return "fixed";
    return variable->type <= FMI_FLOAT64 ? "continuous" : "discrete";
}

bool parse_end_variable(parser *p)
{
    const fmi_description *d = p->description;
    fmi_variable *variable = &d->variables[d->count - 1];
    if (!variable->variability_word) variable->variability_word = default_variability(variable);
    variable->discrete = !is(variable->variability_word, "continuous");
    return d->version == 3 || variable->type < FMI_CLOCK ||
           refuse(p, "the variable %s has no type", d->names[d->name_count - 1].name);
}
