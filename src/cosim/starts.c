#include "cosim/resolve.h"

#include "cosim/variables.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

// Reads a value as JSON, but a string needs no quotes, and .5 and True will do. Other text becomes
// a string, which take_start refuses with a message that says what the variable needs.
static json_t *parse_value(const cosim_variable *of, const char *text)
{
    if (of->variable->type == FMI_STRING && of->shape.dimensions == 0) return json_string(text);
    if (strcasecmp(text, "true") == 0 || strcasecmp(text, "false") == 0)
        return json_boolean(strcasecmp(text, "true") == 0);
    json_t *value = json_loads(text, JSON_DECODE_ANY, NULL);
    if (value) return value;
    char *end;
    const double number = strtod(text, &end);
    const bool is_inexact_integer = of->variable->type > FMI_FLOAT64 && fabs(number) >= 0x1p53;
    return end > text && !*end && isfinite(number) && !is_inexact_integer ? json_real(number)
                                                                          : json_string(text);
}

// The value of a --set goes last in the asset's list, so it also overrides one for an alias.
static bool take_set(cosim_system *system, const char *setting, halolife_error *error)
{
    const size_t length = strcspn(setting, "=");
    char *name;
    cosim_variable of;
    if (!pool_fill(&system->pool, name, length + 1, error)) return false;
    if (!variables_find(system, memcpy(name, setting, length), TO_START, &of, error)) {
        const halolife_error cause = *error;
        return error_invalid(error, "--set: %s", cause.message);
    }
    json_t *values = system->scenario->assets[of.asset].values;
    json_object_del(values, of.name);
    return json_object_set_new(values, of.name, parse_value(&of, setting + length + 1)) == 0 ||
           error_invalid(error, "--set: the value of %.200s isn't UTF-8", name);
}

static const fmi_item *find_item(const fmi_enumeration *enumeration, const char *name,
                                 int64_t value)
{
    for (size_t i = 0; enumeration && i < enumeration->count; i++) {
        const fmi_item *item = &enumeration->items[i];
        if (name ? strcmp(item->name, name) == 0 : item->value == value) return item;
    }
    return NULL;
}

static void check_range(cosim_system *system, const cosim_start *start)
{
    const cosim_variable *of = &start->of;
    const char *owner = system->assets[of->asset].name;
    const fmi_enumeration *enumeration = of->variable->enumeration;
    value_words breach;
    if (!values_within(of->variable, start->values, of->shape.count, &breach))
        system_warn(system, "%s.%.200s is set to %s", owner, of->name, breach.text);
    for (size_t i = 0; enumeration && enumeration->count > 0 && i < of->shape.count; i++) {
        const int64_t value = ((const int64_t *)start->values)[i];
        if (!find_item(enumeration, NULL, value))
            system_warn(system, "%s.%.200s is set to %lld, which is none of its items", owner,
                        of->name, (long long)value);
    }
}

static bool take_start(cosim_system *system, int asset, const char *name, const json_t *given,
                       halolife_error *error)
{
    cosim_asset *own = &system->assets[asset];
    cosim_start *start = &own->starts[own->start_count];
    if (!variables_find_in(system, asset, name, TO_START, &start->of, error) ||
        !(start->values = pool_take(&system->pool, system_bytes(&start->of) + 8, 1, error)))
        return false;
    own->start_count++;
    const fmi_variable *variable = start->of.variable;
    const char *text = start->of.shape.dimensions == 0 ? json_string_value(given) : NULL;
    const fmi_item *item = text ? find_item(variable->enumeration, text, 0) : NULL;
    value_words wanted;
    if (item)
        *(int64_t *)start->values = item->value;
    else if (!values_take(given, system_description(system, asset)->version, variable->type,
                          &start->of.shape, start->values, &wanted))
        return error_invalid(error, "%s.%.200s is of the type %s, so it needs %s%s", own->name,
                             name, variables_type(system, &start->of).text,
                             variable->enumeration ? "the name of an item, or " : "", wanted.text);
    check_range(system, start);
    return true;
}

// The scalar structural parameters come first, as they give the others their shapes.
static bool take_starts(cosim_system *system, int asset, halolife_error *error)
{
    cosim_asset *own = &system->assets[asset];
    json_t *values = system->scenario->assets[asset].values, *given;
    if (!pool_fill(&system->pool, own->starts, json_object_size(values), error)) return false;
    const char *name;
    for (int pass = 0; pass < 2; pass++) {
        own->size_count = own->start_count;
        json_object_foreach(values, name, given)
        {
            const fmi_variable *variable =
                description_find(system_description(system, asset), name);
            const bool early =
                variable && variable->causality == FMI_STRUCTURAL && variable->dimension_count == 0;
            if (early == (pass == 0) && !take_start(system, asset, name, given, error))
                return false;
        }
    }
    return true;
}

bool starts_resolve(cosim_system *system, halolife_error *error)
{
    const scenario_request *request = system->scenario->request;
    bool ok = true;
    for (int i = 0; ok && i < request->set_count; i++)
        ok = take_set(system, request->sets[i], error);
    for (int asset = 0; ok && asset < system->asset_count; asset++)
        ok = take_starts(system, asset, error);
    return ok;
}
