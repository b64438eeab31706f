#include "cosim/variables.h"

#include "base/nearest.h"
#include "base/number.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_VALUES = 10000000, MOST_CONNECTED_BYTES = 1000000000 };

// What a variable is wanted for.
typedef enum { TO_READ, TO_WRITE, TO_START, TO_RECORD } variable_use;

static bool serves(const fmi_variable *variable, variable_use use)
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
    for (int i = own->start_count; i-- > 0;)
        if (own->starts[i].of.variable == source && source->type == FMI_UINT64)
            return *(const uint64_t *)own->starts[i].values;
    return source->start;
}

static bool find_shape(const cosim_system *system, cosim_variable *of, halolife_error *error)
{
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

static bool find_in_asset(const cosim_system *system, int asset, const char *name, variable_use use,
                          cosim_variable *found, halolife_error *error)
{
    const fmi_description *description = system_description(system, asset);
    const char *owner = system->assets[asset].name;
    *found = (cosim_variable){asset, name, description_find(description, name)};
    if (found->variable)
        return serves(found->variable, use) ? find_shape(system, found, error)
                                            : error_invalid(error, "%s.%.200s %s", owner, name,
                                                            why_not(found->variable, use));
    nearest_name nearest = {name};
    for (size_t i = 0; i < description->name_count; i++)
        if (serves(&description->variables[description->names[i].variable], use))
            nearest_consider(&nearest, description->names[i].name);
    return error_invalid(error, "%s has no variable \"%.200s\"%s", owner, name,
                         nearest_hint(&nearest).text);
}

// From a name such as tank.temperature.
static bool find(const cosim_system *system, const char *name, variable_use use,
                 cosim_variable *found, halolife_error *error)
{
    const char *dot = strchr(name, '.');
    if (!dot) return error_invalid(error, "\"%.200s\" is not of the form asset.variable", name);
    char owner[200];
    snprintf(owner, sizeof owner, "%.*s", (int)(dot - name), name);
    const json_t *number = json_object_get(system->scenario->numbers, owner);
    if (number)
        return find_in_asset(system, (int)json_integer_value(number), dot + 1, use, found, error);
    nearest_name nearest = {owner};
    for (int i = 0; i < system->asset_count; i++)
        nearest_consider(&nearest, system->assets[i].name);
    return error_invalid(error, "there is no asset \"%s\" for %.200s%s", owner, name,
                         nearest_hint(&nearest).text);
}

static value_words describe(const cosim_system *system, const cosim_variable *of)
{
    return values_describe(system_description(system, of->asset)->version, of->variable->type,
                           &of->shape);
}

static bool take_start(cosim_system *system, int asset, const char *name, const json_t *given,
                       halolife_error *error)
{
    cosim_asset *own = &system->assets[asset];
    cosim_start *start = &own->starts[own->start_count];
    value_words wanted;
    if (!find_in_asset(system, asset, name, TO_START, &start->of, error) ||
        !(start->values = pool_take(&system->pool, system_bytes(&start->of) + 8, 1, error)))
        return false;
    own->start_count++;
    return values_take(given, system_description(system, asset)->version, start->of.variable->type,
                       &start->of.shape, start->values, &wanted) ||
           error_invalid(error, "%s.%.200s is of the type %s, so it needs %s", own->name, name,
                         describe(system, &start->of).text, wanted.text);
}

// The scalar structural parameters come first, as they give the others their shapes.
static bool take_starts(cosim_system *system, int asset, halolife_error *error)
{
    json_t *values = system->scenario->assets[asset].values, *given;
    if (!pool_fill(&system->pool, system->assets[asset].starts, json_object_size(values), error))
        return false;
    const char *name;
    for (int pass = 0; pass < 2; pass++) json_object_foreach(values, name, given)
        {
            const fmi_variable *variable =
                description_find(system_description(system, asset), name);
            const bool early =
                variable && variable->causality == FMI_STRUCTURAL && variable->dimension_count == 0;
            if (early == (pass == 0) && !take_start(system, asset, name, given, error))
                return false;
        }
    return true;
}

static bool take_connection(const cosim_system *system, const scenario_connection *given,
                            cosim_connection *connection, halolife_error *error)
{
    cosim_variable *from = &connection->from, *to = &connection->to;
    connection->delay = given->delay;
    if (!find(system, given->from, TO_READ, from, error) ||
        !find(system, given->to, TO_WRITE, to, error))
        return false;
    return (from->variable->type == to->variable->type &&
            from->shape.dimensions == to->shape.dimensions &&
            memcmp(from->shape.sizes, to->shape.sizes, sizeof to->shape.sizes) == 0) ||
           error_invalid(error, "can't connect %.200s to %.200s: their types are %s and %s",
                         given->from, given->to, describe(system, from).text,
                         describe(system, to).text);
}

static int order(int64_t a, int64_t b, int otherwise)
{
    return a == b ? otherwise : a < b ? -1 : 1;
}

static int by_input(const void *left, const void *right)
{
    const cosim_connection *a = left, *b = right;
    return a->to.asset != b->to.asset ? order(a->to.asset, b->to.asset, 0)
                                      : order(a->to.variable - b->to.variable, 0, 0);
}

static int by_link(const void *left, const void *right)
{
    const cosim_connection *a = left, *b = right;
    return order(a->to.asset, b->to.asset,
                 order(a->from.asset, b->from.asset, order(a->delay, b->delay, by_input(a, b))));
}

// Drops a connection that is only given twice.
static bool check_sources(cosim_system *system, int given, halolife_error *error)
{
    cosim_connection *all = system->connections;
    qsort(all, given, sizeof *all, by_input);
    for (int i = 0; i < given; i++) {
        const cosim_connection *last = i ? &all[system->connection_count - 1] : NULL,
                               *next = &all[i];
        if (!last || by_input(last, next) != 0)
            all[system->connection_count++] = *next;
        else if (by_link(last, next) != 0 || last->from.variable != next->from.variable)
            return error_invalid(error, "%s.%.200s has two sources: %s.%.200s and %s.%.200s%s",
                                 system->assets[next->to.asset].name, next->to.name,
                                 system->assets[last->from.asset].name, last->from.name,
                                 system->assets[next->from.asset].name, next->from.name,
                                 last->delay != next->delay ? ", with different delays" : "");
    }
    return true;
}

static bool take_connections(cosim_system *system, halolife_error *error)
{
    const int given = system->scenario->connection_count;
    if (!pool_fill(&system->pool, system->connections, given, error)) return false;
    for (int i = 0; i < given; i++)
        if (!take_connection(system, &system->scenario->connections[i], &system->connections[i],
                             error))
            return false;
    if (!check_sources(system, given, error)) return false;
    qsort(system->connections, system->connection_count, sizeof *system->connections, by_link);
    double bytes = 0;
    for (int i = 0; i < system->connection_count; i++) {
        cosim_asset *reader = &system->assets[system->connections[i].to.asset];
        if (reader->input_count++ == 0) reader->first_input = i;
        bytes += (double)system_bytes(&system->connections[i].to);
    }
    return bytes <= MOST_CONNECTED_BYTES ||
           error_invalid(error, "the connected inputs hold %s, and the limit is %s",
                         number_of_bytes(bytes).text, number_of_bytes(MOST_CONNECTED_BYTES).text);
}

// Only counts them if there is no list yet.
static bool list_outputs(cosim_system *system, halolife_error *error)
{
    system->recorded_count = 0;
    for (int asset = 0; asset < system->asset_count; asset++) {
        const fmi_description *description = system_description(system, asset);
        for (size_t i = 0; i < description->name_count; i++) {
            const fmi_name *name = &description->names[i];
            cosim_variable output = {asset, name->name, &description->variables[name->variable]};
            if (name->alias || !serves(output.variable, TO_READ)) continue;
            if (!find_shape(system, &output, error)) return false;
            if (system->recorded) system->recorded[system->recorded_count] = output;
            system->recorded_count++;
        }
    }
    return true;
}

static bool take_recorded(cosim_system *system, halolife_error *error)
{
    const json_t *names = system->scenario->record;
    system->recorded_count = json_array_size(names);
    if ((!names && !list_outputs(system, error)) ||
        !pool_fill(&system->pool, system->recorded, system->recorded_count, error))
        return false;
    for (size_t i = 0; i < json_array_size(names); i++)
        if (!find(system, json_string_value(json_array_get(names, i)), TO_RECORD,
                  &system->recorded[i], error))
            return false;
    return names || list_outputs(system, error);
}

bool variables_resolve(cosim_system *system, halolife_error *error)
{
    for (int asset = 0; asset < system->asset_count; asset++)
        if (!take_starts(system, asset, error)) return false;
    return take_connections(system, error) && take_recorded(system, error);
}
