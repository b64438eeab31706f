#include "cosim/variables.h"

#include "base/text/nearest.h"
#include "base/text/number.h"

#include <string.h>

enum { MOST_VALUES = 10000000 };

bool variables_serve(const fmi_variable *variable, variable_use use)
{
    if (use == TO_START) return variable->takes_start && variable->type <= FMI_STRING;
    return fmi_is_number(variable->type) &&
           (use == TO_RECORD || variable->causality == (use == TO_READ ? FMI_OUTPUT : FMI_INPUT));
}

static const char *why_not(const fmi_variable *variable, variable_use use)
{
    if (use == TO_START)
        return variable->takes_start ? "is binary data, which a scenario can't give"
                                     : "takes no value: it is constant, or the FMU computes it";
    if (!fmi_is_number(variable->type))
        return "is a string or binary data, which can't be connected or recorded";
    return use == TO_READ ? "is not an output, so no connection can come from it"
                          : "is not an input, so no connection can go to it";
}

// A size may be a structural parameter that the scenario sets.
static uint64_t size_of(const cosim_system *system, int asset, fmi_dimension dimension)
{
    if (dimension.variable < 0) return dimension.size;
    const fmi_variable *source = &system_description(system, asset)->variables[dimension.variable];
    const cosim_asset *own = &system->assets[asset];
    for (int i = own->size_count; i-- > 0;)
        if (own->starts[i].of.variable == source && source->type == FMI_UINT64)
            return *(const uint64_t *)own->starts[i].values;
    return source->start;
}

bool variables_prepare(const cosim_system *system, cosim_variable *of, halolife_error *error)
{
    const csv_input *signals = system->assets[of->asset].signals;
    const char *fault = signals ? signals->table.columns[of->variable->reference].fault : NULL;
    if (fault) return error_invalid(error, "%s", fault);
    value_shape *shape = &of->shape;
    *shape = (value_shape){of->variable->dimension_count};
    double count = 1;
    for (int i = 0; i < shape->dimensions; i++) {
        shape->sizes[i] = size_of(system, of->asset, of->variable->dimensions[i]);
        count *= (double)shape->sizes[i];
    }
    if (count > MOST_VALUES)
        return error_invalid(error, "%s.%.200s has %s values, and the limit is %s",
                             system->assets[of->asset].name, of->name, number_rounded(count).text,
                             number_rounded(MOST_VALUES).text);
    shape->count = (size_t)count;
    return true;
}

bool variables_find_in(const cosim_system *system, int asset, const char *name, variable_use use,
                       cosim_variable *found, halolife_error *error)
{
    const fmi_description *description = system_description(system, asset);
    const char *owner = system->assets[asset].name;
    *found = (cosim_variable){asset, name, description_find(description, name)};
    if (found->variable)
        return variables_serve(found->variable, use)
                   ? variables_prepare(system, found, error)
                   : error_invalid(error, "%s.%.200s %s", owner, name,
                                   why_not(found->variable, use));
    nearest_name nearest = {name};
    for (size_t i = 0; i < description->name_count; i++)
        if (variables_serve(&description->variables[description->names[i].variable], use))
            nearest_consider(&nearest, description->names[i].name);
    return error_invalid(error, "%s has no variable \"%.200s\"%s", owner, name,
                         nearest_hint(&nearest).text);
}

int variables_owner(const cosim_system *system, const char *name)
{
    char owner[2 * SCENARIO_NAME_BYTES];
    snprintf(owner, sizeof owner, "%.*s", (int)strcspn(name, "."), name);
    const json_t *number = json_object_get(system->scenario->numbers, owner);
    return number && strchr(name, '.') ? (int)json_integer_value(number) : -1;
}

bool variables_find(const cosim_system *system, const char *name, variable_use use,
                    cosim_variable *found, halolife_error *error)
{
    const char *dot = strchr(name, '.');
    const int asset = variables_owner(system, name);
    if (system->scenario->single_fmu &&
        (asset < 0 || description_find(system_description(system, 0), name)))
        return variables_find_in(system, 0, name, use, found, error);
    if (asset >= 0) return variables_find_in(system, asset, dot + 1, use, found, error);
    if (!dot) return error_invalid(error, "\"%.200s\" is not of the form asset.variable", name);
    char owner[200];
    snprintf(owner, sizeof owner, "%.*s", (int)(dot - name), name);
    nearest_name nearest = {owner};
    for (int i = 0; i < system->asset_count; i++)
        nearest_consider(&nearest, system->assets[i].name);
    return error_invalid(error, "there is no asset \"%s\" for %.200s%s", owner, name,
                         nearest_hint(&nearest).text);
}

value_words variables_type(const cosim_system *system, const cosim_variable *of)
{
    return values_describe(system_description(system, of->asset)->version, of->variable->type,
                           &of->shape);
}
