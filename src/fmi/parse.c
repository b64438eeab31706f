// Reads modelDescription.xml with expat, and takes only what a co-simulation needs.
#include "fmi/description.h"

#include "base/integer.h"

#include <ctype.h>
#include <errno.h>
#include <expat.h>
#include <stdlib.h>
#include <string.h>

typedef enum { ELSEWHERE, IN_VARIABLES, IN_STRUCTURE } section;

typedef struct {
    int64_t reference, index;
} known_reference;

typedef struct {
    XML_Parser xml;
    fmi_description *description;
    halolife_error cause;
    int depth;
    section section;
    bool in_variable, in_initial_unknowns, has_model_exchange;
    size_t variable_room, name_room;
    known_reference *references; // FMI 3's, sorted, once the variables have all been read
} parser;

typedef const XML_Char **attributes;

#define refuse(p, ...) error_invalid(&(p)->cause, __VA_ARGS__)

static bool is(const char *text, const char *word)
{
    return text && strcmp(text, word) == 0;
}

static const char *attribute(attributes all, const char *name)
{
    while (*all && !is(*all, name)) all += 2;
    return *all ? all[1] : NULL;
}

static bool copy_attribute(parser *p, attributes all, const char *name, char **copy)
{
    const char *text = attribute(all, name);
    if (!text) return refuse(p, "the attribute %s is missing", name);
    free(*copy);
    return (*copy = strdup(text)) || refuse(p, "out of memory");
}

// Moves `*text` past the number and the space around it.
static bool take_number(parser *p, const char **text, const char *name, uint64_t most,
                        uint64_t *number)
{
    const char *digits = *text + strspn(*text, " \t\n+");
    char *end;
    errno = 0;
    *number = strtoull(digits, &end, 10);
    if (!isdigit((unsigned char)*digits) || (*end && !isspace((unsigned char)*end)) || errno ||
        *number > most)
        return refuse(p, "%s can't be \"%.40s\"", name, *text);
    *text = end + strspn(end, " \t\n");
    return true;
}

static bool number_attribute(parser *p, attributes all, const char *name, uint64_t most,
                             uint64_t *number)
{
    const char *text = attribute(all, name);
    return text ? take_number(p, &text, name, most, number)
                : refuse(p, "the attribute %s is missing", name);
}

// Makes sure of room for one more after `count`.
static bool grow(parser *p, void *list, size_t count, size_t *room, size_t size)
{
    if (count < *room) return true;
    void *old, *grown;
    memcpy(&old, list, sizeof old);
    if (!(grown = realloc(old, (2 * count + 1) * size))) return refuse(p, "out of memory");
    memcpy(list, &grown, sizeof grown);
    *room = 2 * count + 1;
    return true;
}

static bool read_root(parser *p, const char *element, attributes all)
{
    const char *version = attribute(all, "fmiVersion");
    if (!is(element, "fmiModelDescription") || !version)
        return refuse(p, "it doesn't begin with <fmiModelDescription fmiVersion=...>");
    if ((*version != '2' && *version != '3') || version[1] != '.')
        return refuse(p, "the FMU is for FMI %.20s, and only 2.0 and 3.0 can be run", version);
    p->description->version = *version - '0';
    return copy_attribute(p, all, *version == '2' ? "guid" : "instantiationToken",
                          &p->description->token);
}

static bool read_section(parser *p, const char *element, attributes all)
{
    p->section = is(element, "ModelVariables")   ? IN_VARIABLES
                 : is(element, "ModelStructure") ? IN_STRUCTURE
                                                 : ELSEWHERE;
    p->has_model_exchange |= is(element, "ModelExchange");
    if (!is(element, "CoSimulation")) return true;
    const char *once = attribute(all, "canBeInstantiatedOnlyOncePerProcess");
    p->description->once_per_process = is(once, "true") || is(once, "1");
    return copy_attribute(p, all, "modelIdentifier", &p->description->identifier);
}

static bool add_name(parser *p, attributes all, bool alias)
{
    fmi_description *d = p->description;
    if (!grow(p, &d->names, d->name_count, &p->name_room, sizeof *d->names)) return false;
    d->names[d->name_count] = (fmi_name){NULL, d->count - 1, alias};
    return copy_attribute(p, all, "name", &d->names[d->name_count++].name);
}

static fmi_type type_named(int version, const char *element)
{
    if (version == 2 && is(element, "Real")) return FMI_FLOAT64;
    if (version == 2 && is(element, "Integer")) return FMI_INT32;
    fmi_type type = 0;
    while (type < FMI_TYPES && !is(element, fmi_types[type].name)) type++;
    return type;
}

static bool read_variable(parser *p, const char *element, attributes all)
{
    fmi_description *d = p->description;
    const fmi_type type = type_named(d->version, element);
    p->in_variable = d->version == 2 ? is(element, "ScalarVariable") : type < FMI_TYPES;
    if (!p->in_variable) return true;
    if (p->references) return refuse(p, "the variables come in two lists");
    if (type == FMI_CLOCK)
        return refuse(p,
                      "the FMU has clocks, and so needs FMI 3's event mode, which isn't supported");
    uint64_t reference;
    if (!number_attribute(p, all, "valueReference", UINT32_MAX, &reference) ||
        !grow(p, &d->variables, d->count, &p->variable_room, sizeof *d->variables))
        return false;

    const char *causality = attribute(all, "causality"), *initial = attribute(all, "initial");
    const char *start = attribute(all, "start");
    const bool constant = is(attribute(all, "variability"), "constant");
    const fmi_causality kind = is(causality, "input")                 ? FMI_INPUT
                               : is(causality, "output")              ? FMI_OUTPUT
                               : is(causality, "structuralParameter") ? FMI_STRUCTURAL
                                                                      : FMI_OTHER;
    const bool exact = initial ? is(initial, "exact")
                               : constant || kind == FMI_INPUT || kind == FMI_STRUCTURAL ||
                                     is(causality, "parameter");
    d->variables[d->count++] = (fmi_variable){
        (uint32_t)reference,
        type,
        kind,
        .takes_start = !constant && (exact || is(initial, "approx")),
        .start = start ? strtoull(start, NULL, 10) : 0,
        .needs_all = !exact, // until the model structure says more
    };
    return add_name(p, all, false);
}

// For now, `variable` is a value reference.
static bool read_dimension(parser *p, fmi_variable *variable, attributes all)
{
    const bool fixed = attribute(all, "start");
    uint64_t number;
    if (variable->dimension_count == FMI_MOST_DIMENSIONS)
        return refuse(p, "an array has more than %d dimensions", FMI_MOST_DIMENSIONS);
    if (!number_attribute(p, all, fixed ? "start" : "valueReference", UINT32_MAX, &number) ||
        !grow(p, &variable->dimensions, variable->dimension_count, &(size_t){0},
              sizeof *variable->dimensions))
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
        if (variable->type == FMI_TYPES) variable->type = type_named(2, element);
        return true;
    }
    return is(element, "Dimension") ? read_dimension(p, variable, all)
                                    : !is(element, "Alias") || add_name(p, all, true);
}

// FMI 2 counts the variables from 1, and FMI 3 goes by value reference.
static bool find_index(parser *p, int64_t number, int64_t *index)
{
    const fmi_description *d = p->description;
    const known_reference *found =
        p->references ? bsearch(&number, p->references, d->count, sizeof *found, compare_int64)
                      : NULL;
    *index = d->version == 2 ? number - 1 : found ? found->index : -1;
    return (*index >= 0 && *index < (int64_t)d->count) ||
           refuse(p, "it refers to variable %lld, and there is none", (long long)number);
}

static bool end_variables(parser *p)
{
    fmi_description *d = p->description;
    if (p->references) return true;
    if (!(p->references = calloc(d->count + 1, sizeof *p->references)))
        return refuse(p, "out of memory");
    for (size_t i = 0; i < d->count; i++)
        p->references[i] = (known_reference){d->variables[i].reference, (int64_t)i};
    qsort(p->references, d->count, sizeof *p->references, compare_int64);
    for (fmi_variable *variable = d->variables; variable < d->variables + d->count; variable++)
        for (int i = 0; i < variable->dimension_count; i++) {
            int64_t *source = &variable->dimensions[i].variable;
            if (*source >= 0 && !find_index(p, *source, source)) return false;
        }
    return true;
}

static bool read_initial_unknown(parser *p, attributes all)
{
    const fmi_description *d = p->description;
    uint64_t number;
    int64_t index;
    if (!number_attribute(p, all, d->version == 2 ? "index" : "valueReference", UINT32_MAX,
                          &number) ||
        !find_index(p, (int64_t)number, &index))
        return false;
    fmi_variable *unknown = &d->variables[index];
    const char *list = attribute(all, "dependencies");
    unknown->needs_all = !list;
    if (!list || unknown->causality != FMI_OUTPUT) return true;
    list += strspn(list, " \t\n");
    for (size_t room = 0; *list; unknown->need_count++)
        if (!take_number(p, &list, "dependencies", UINT32_MAX, &number) ||
            !grow(p, &unknown->needs, unknown->need_count, &room, sizeof *unknown->needs) ||
            !find_index(p, (int64_t)number, &unknown->needs[unknown->need_count]))
            return false;
    if (unknown->needs) qsort(unknown->needs, unknown->need_count, sizeof index, compare_int64);
    return true;
}

static bool read_element(parser *p, const char *element, attributes all)
{
    if (p->depth == 1) return read_root(p, element, all);
    if (p->depth == 2) return read_section(p, element, all);
    if (p->section == IN_VARIABLES && p->depth == 3) return read_variable(p, element, all);
    if (p->section == IN_VARIABLES && p->depth == 4 && p->in_variable)
        return read_within_variable(p, element, all);
    if (p->section != IN_STRUCTURE) return true;
    if (p->depth == 3) p->in_initial_unknowns = is(element, "InitialUnknowns");
    const bool unknown = p->description->version == 2
                             ? p->in_initial_unknowns && is(element, "Unknown")
                             : is(element, "InitialUnknown");
    return !unknown || read_initial_unknown(p, all);
}

static bool end_element(parser *p)
{
    const fmi_description *d = p->description;
    if (p->section != IN_VARIABLES) return true;
    if (p->depth == 2) return end_variables(p);
    return p->depth != 3 || !p->in_variable || d->variables[d->count - 1].type < FMI_CLOCK ||
           refuse(p, "the variable %s has no type", d->names[d->name_count - 1].name);
}

static void XMLCALL on_start(void *context, const XML_Char *element, attributes all)
{
    parser *p = context;
    p->depth++;
    if (!p->cause.status && !read_element(p, element, all)) XML_StopParser(p->xml, XML_FALSE);
}

static void XMLCALL on_end(void *context, const XML_Char *element)
{
    (void)element;
    parser *p = context;
    if (!p->cause.status && !end_element(p)) XML_StopParser(p->xml, XML_FALSE);
    p->depth--;
}

// FMI has no use for one, and its entities could expand without bound.
static void XMLCALL on_doctype(void *context, const XML_Char *name, const XML_Char *system,
                               const XML_Char *public, int has_declarations)
{
    (void)name, (void)system, (void)public;
    parser *p = context;
    if (has_declarations && !refuse(p, "it has a DOCTYPE with declarations"))
        XML_StopParser(p->xml, XML_FALSE);
}

static int by_name(const void *left, const void *right)
{
    return strcmp((*(const fmi_name *const *)left)->name, (*(const fmi_name *const *)right)->name);
}

static bool conclude(const parser *p, const char *path, halolife_error *error)
{
    fmi_description *d = p->description;
    if (!d->identifier)
        return error_invalid(error, "%s is for %s only; export it for co-simulation", path,
                             p->has_model_exchange ? "model exchange" : "scheduled execution");
    if (!(d->by_name = calloc(d->name_count + 1, sizeof *d->by_name)))
        return error_failed(error, "no memory for the variables of %s", path);
    for (size_t i = 0; i < d->name_count; i++) d->by_name[i] = &d->names[i];
    qsort(d->by_name, d->name_count, sizeof *d->by_name, by_name);
    for (size_t i = 1; i < d->name_count; i++)
        if (by_name(&d->by_name[i - 1], &d->by_name[i]) == 0)
            return error_invalid(error, "%s has two variables named %s", path, d->by_name[i]->name);
    return true;
}

bool description_parse(const char *path, const char *xml, size_t size, fmi_description *description,
                       halolife_error *error)
{
    *description = (fmi_description){0};
    parser p = {XML_ParserCreate(NULL), description};
    if (!p.xml) return error_failed(error, "no memory to read %s", path);
    XML_SetUserData(p.xml, &p);
    XML_SetElementHandler(p.xml, on_start, on_end);
    XML_SetStartDoctypeDeclHandler(p.xml, on_doctype);
    const bool ok =
        XML_Parse(p.xml, xml, (int)size, XML_TRUE) == XML_STATUS_OK ||
        error_invalid(error, "%s: modelDescription.xml:%lu: %s", path,
                      (unsigned long)XML_GetCurrentLineNumber(p.xml),
                      p.cause.status ? p.cause.message : XML_ErrorString(XML_GetErrorCode(p.xml)));
    XML_ParserFree(p.xml);
    free(p.references);
    return ok && conclude(&p, path, error);
}
