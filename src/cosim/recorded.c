#include "cosim/resolve.h"

#include "cosim/variables.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_COLUMNS = 1000000 };

typedef struct {
    cosim_system *system;
    size_t columns;
    bool **listed; // for each asset, NULL or a flag for each variable
    halolife_error *error;
} record_list;

// `*` stands for any text and `?` for any character. Brackets are parts of names, unlike in
// fnmatch.
static bool matches(const char *pattern, const char *name)
{
    const char *after_star = NULL, *resume = NULL;
    while (*name) {
        if (*pattern == '*') {
            after_star = ++pattern;
            resume = name;
        } else if (*pattern == '?') {
            pattern++;
            do name++;
            while ((*name & 0xc0) == 0x80);
        } else if (*pattern == *name) {
            pattern++, name++;
        } else if (after_star) {
            pattern = after_star;
            name = ++resume;
        } else {
            return false;
        }
    }
    return !pattern[strspn(pattern, "*")];
}

static bool *listed_flag(const record_list *list, const cosim_variable *of)
{
    cosim_system *system = list->system;
    const fmi_description *description = system_description(system, of->asset);
    bool **flags = &list->listed[of->asset];
    if (!*flags && !pool_fill(&system->pool, *flags, description->count, list->error)) return NULL;
    return *flags + (of->variable - description->variables);
}

static bool add(record_list *list, const cosim_variable *of)
{
    cosim_system *system = list->system;
    list->columns += of->shape.count;
    if (list->columns > MOST_COLUMNS && system->scenario->request->has_output)
        return error_invalid(list->error,
                             "the output would have %zu or more columns, and the limit is %d; name "
                             "fewer in \"record\"",
                             list->columns, MOST_COLUMNS);
    if (!pool_extend(&system->pool, system->recorded, system->recorded_count, list->error))
        return false;
    system->recorded[system->recorded_count++] = *of;
    bool *listed = listed_flag(list, of);
    return listed && (*listed = true);
}

// Adds an asset's variables that match, or its outputs if the pattern is NULL. None is added twice.
static bool add_matches(record_list *list, int asset, const char *pattern, bool *any)
{
    cosim_system *system = list->system;
    const fmi_description *description = system_description(system, asset);
    for (size_t i = 0; i < description->name_count; i++) {
        const fmi_name *name = &description->names[i];
        cosim_variable of = {asset, name->name, &description->variables[name->variable]};
        const bool is_output = of.variable->causality == FMI_OUTPUT;
        if (pattern ? of.variable->independent || !matches(pattern, of.name) : !is_output) continue;
        bool *listed = listed_flag(list, &of);
        if (!listed) return false;
        const bool fits = variables_serve(of.variable, TO_RECORD);
        *any |= fits;
        if (*listed) continue;
        *listed = true;
        if (fits && !(variables_prepare(system, &of, list->error) && add(list, &of))) return false;
        if (!fits && is_output)
            system_warn(system, "the output %s.%.200s is left out of the CSV, as its type is %s",
                        system->assets[asset].name, of.name, fmi_types[of.variable->type].name);
    }
    return true;
}

// A pattern's first dot ends the asset's name. With no dot, or with one FMU, it needn't name one.
static bool add_pattern(record_list *list, const char *pattern)
{
    const cosim_system *system = list->system;
    const char *dot = strchr(pattern, '.');
    const int named = variables_owner(system, pattern);
    const bool single_fmu = system->scenario->single_fmu;
    char owner[2 * SCENARIO_NAME_BYTES];
    snprintf(owner, sizeof owner, "%.*s", (int)strcspn(pattern, "."), pattern);
    bool any = false, ok = true;
    if (named >= 0) ok = add_matches(list, named, dot + 1, &any);
    if (single_fmu && ok && !any) ok = add_matches(list, 0, pattern, &any);
    const bool searches = named < 0 && !any;
    for (int asset = 0; searches && ok && asset < system->asset_count; asset++)
        if (!dot || matches(owner, system->assets[asset].name))
            ok = add_matches(list, asset, dot ? dot + 1 : pattern, &any);
    return ok &&
           (any || error_invalid(list->error, "no variable that can be recorded matches \"%.200s\"",
                                 pattern));
}

// A name with * or ? is a pattern, unless a variable has exactly that name.
static bool add_named(record_list *list, const char *name)
{
    cosim_variable of;
    const int owner = variables_owner(list->system, name);
    const bool is_pattern = strpbrk(name, "*?") &&
                            (owner < 0 || !description_find(system_description(list->system, owner),
                                                            strchr(name, '.') + 1));
    if (is_pattern) return add_pattern(list, name);
    return variables_find(list->system, name, TO_RECORD, &of, list->error) && add(list, &of);
}

bool recorded_resolve(cosim_system *system, halolife_error *error)
{
    const cosim_scenario *scenario = system->scenario;
    record_list list = {system, .error = error};
    bool ok = pool_fill(&system->pool, list.listed, system->asset_count, error), any = false;
    for (int i = 0; ok && i < scenario->record_count; i++)
        ok = add_named(&list, scenario->records[i]);
    if (scenario->records || !scenario->request->has_output) return ok;
    for (int asset = 0; ok && asset < (scenario->single_fmu ? 1 : system->asset_count); asset++)
        ok = add_matches(&list, asset, NULL, &any);
    if (ok && !any)
        system_warn(system, "there are no outputs to record; --record '*' takes all variables");
    return ok;
}
