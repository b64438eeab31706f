// How variables refer to each other: <ModelStructure>, and the dimensions of arrays.
#include "fmi/parse.h"

#include "base/integer.h"

#include <stdlib.h>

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

bool parse_end_variables(parser *p)
{
    fmi_description *d = p->description;
    if (p->references) return true;
    if (!pool_fill(&d->pool, p->references, d->count, &p->cause)) return false;
    for (size_t i = 0; i < d->count; i++)
        p->references[i] = (known_reference){d->variables[i].reference, (int64_t)i};
    qsort(p->references, d->count, sizeof *p->references, compare_int64);
    for (size_t i = 0; i < d->count; i++)
        for (int k = 0; k < d->variables[i].dimension_count; k++) {
            int64_t *source = &d->variables[i].dimensions[k].variable;
            if (*source >= 0 && !find_index(p, *source, source)) return false;
        }
    return true;
}

static bool read_unknown(parser *p, attributes all, bool initial)
{
    const fmi_description *d = p->description;
    uint64_t number;
    int64_t index;
    if (!parse_number(p, all, d->version == 2 ? "index" : "valueReference", UINT32_MAX, &number) ||
        !find_index(p, (int64_t)number, &index))
        return false;
    fmi_variable *unknown = &d->variables[index];
    const char *list = parse_attribute(all, "dependencies");
    if (initial) unknown->needs_all = !list;
    if (!list || unknown->causality != FMI_OUTPUT || !(initial || unknown->needs_all)) return true;
    unknown->has_hint = !initial;
    unknown->need_count = 0;
    list += strspn(list, " \t\n");
    for (; *list; unknown->need_count++)
        if (!parse_take_number(p, &list, "dependencies", UINT32_MAX, &number) ||
            !parse_extend(p, unknown->needs, unknown->need_count) ||
            !find_index(p, (int64_t)number, &unknown->needs[unknown->need_count]))
            return false;
    return true;
}

bool parse_in_structure(parser *p, const char *element, attributes all)
{
    const bool old = p->description->version == 2;
    if (p->depth == 3) {
        p->in_outputs = is(element, old ? "Outputs" : "Output");
        p->in_initial_unknowns = is(element, old ? "InitialUnknowns" : "InitialUnknown");
    }
    if (old ? !is(element, "Unknown") : p->depth != 3) return true;
    // The dependencies of steps are only a hint, so an error in them is ignored.
    if (p->in_outputs && !read_unknown(p, all, false)) p->cause.status = HALOLIFE_OK;
    return !p->in_initial_unknowns || read_unknown(p, all, true);
}
