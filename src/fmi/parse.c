// Reads modelDescription.xml with expat, and hands each long section to its own file.
#include "fmi/parse.h"

#include "base/integer.h"

#include <math.h>
#include <stdlib.h>

static bool read_root(parser *p, const char *element, attributes all)
{
    const char *version = parse_attribute(all, "fmiVersion");
    if (!is(element, "fmiModelDescription") || !version)
        return refuse(p, "it doesn't begin with <fmiModelDescription fmiVersion=...>");
    if ((*version != '2' && *version != '3') || version[1] != '.')
        return refuse(p, "the FMU is for FMI %.20s, and only 2.0 and 3.0 can be run", version);
    fmi_description *d = p->description;
    d->version = *version - '0';
    return parse_copy(p, all, *version == '2' ? "guid" : "instantiationToken", &d->token) &&
           parse_text(p, all, "fmiVersion", &d->version_text) &&
           parse_text(p, all, "modelName", &d->model_name) &&
           parse_text(p, all, "description", &d->comment) &&
           parse_text(p, all, "generationTool", &d->exporter);
}

static double above(double least, double number)
{
    return number > least ? number : NAN;
}

static void read_experiment(fmi_description *d, attributes all)
{
    const double start = d->experiment.start = parse_real(all, "startTime");
    d->experiment.stop = above(isnan(start) ? 0 : start, parse_real(all, "stopTime"));
    d->experiment.step = above(0, parse_real(all, "stepSize"));
    d->experiment.tolerance = above(0, parse_real(all, "tolerance"));
}

static bool read_cosimulation(parser *p, attributes all)
{
    fmi_description *d = p->description;
    d->kinds[FMI_COSIMULATION] = true;
    d->says_variable_steps = parse_says(all, "canHandleVariableCommunicationStepSize", true);
    d->says_fixed_steps = parse_says(all, "canHandleVariableCommunicationStepSize", false);
    d->fixed_step = above(0, parse_real(all, "fixedInternalStepSize"));
    return parse_copy(p, all, "modelIdentifier", &d->identifier);
}

static bool read_section(parser *p, const char *element, attributes all)
{
    fmi_description *d = p->description;
    p->section = is(element, "UnitDefinitions")   ? IN_UNITS
                 : is(element, "TypeDefinitions") ? IN_TYPES
                 : is(element, "ModelVariables")  ? IN_VARIABLES
                 : is(element, "ModelStructure")  ? IN_STRUCTURE
                                                  : ELSEWHERE;
    d->kinds[FMI_MODEL_EXCHANGE] |= is(element, "ModelExchange");
    d->kinds[FMI_SCHEDULED] |= is(element, "ScheduledExecution");
    if (is(element, "DefaultExperiment")) read_experiment(d, all);
    return !is(element, "CoSimulation") || read_cosimulation(p, all);
}

static bool read_element(parser *p, const char *element, attributes all)
{
    if (p->depth == 1) return read_root(p, element, all);
    if (p->depth == 2) return read_section(p, element, all);
    switch (p->section) {
    case IN_UNITS: return parse_in_units(p, element, all);
    case IN_TYPES: return parse_in_types(p, element, all);
    case IN_VARIABLES: return parse_in_variables(p, element, all);
    case IN_STRUCTURE: return parse_in_structure(p, element, all);
    default: return true;
    }
}

static bool end_element(parser *p)
{
    if (p->depth == 1) return parse_apply_types(p);
    if (p->section != IN_VARIABLES) return true;
    if (p->depth == 2) return parse_end_variables(p);
    return p->depth != 3 || !p->in_entry || parse_end_variable(p);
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

// FMI has no use for a DOCTYPE, and its entities could expand without bound.
static void XMLCALL on_doctype(void *context, const XML_Char *name, const XML_Char *system,
                               const XML_Char *public, int has_declarations)
{
    (void)name, (void)system, (void)public;
    parser *p = context;
    if (has_declarations && !refuse(p, "it has a DOCTYPE with declarations"))
        XML_StopParser(p->xml, XML_FALSE);
}

static bool sort_lists(fmi_description *d, const char *path, halolife_error *error)
{
    for (size_t i = 0; i < d->count; i++) {
        const fmi_variable *own = &d->variables[i];
        if (own->needs) qsort(own->needs, own->need_count, sizeof *own->needs, compare_int64);
    }
    if (!pool_fill(&d->pool, d->by_name, d->name_count, error)) return false;
    description_sort_names(d);
    for (size_t i = 1; i < d->name_count; i++)
        if (strcmp(d->by_name[i - 1]->name, d->by_name[i]->name) == 0)
            return error_invalid(error, "%s has two variables named %s", path, d->by_name[i]->name);
    return true;
}

bool description_parse(const char *path, const char *xml, size_t size, fmi_description *description,
                       halolife_error *error)
{
    *description = (fmi_description){.experiment = {NAN, NAN, NAN, NAN}, .fixed_step = NAN};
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
    return ok && sort_lists(description, path, error);
}
