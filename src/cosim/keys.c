#include "cosim/keys.h"

#include "base/text/nearest.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { MOST_CONNECTIONS = 300000 };

// An object of the file, and what a message calls it.
typedef struct {
    json_t *object;
    char place[SCENARIO_NAME_BYTES + 32];
    halolife_error *error;
} entry;

static bool check_keys(const entry *e, const char *const *known)
{
    if (!json_is_object(e->object))
        return error_invalid(e->error, "%s must be an object, as in {\"%s\": ...}", e->place,
                             *known);
    const char *key;
    json_t *value;
    json_object_foreach(e->object, key, value)
    {
        nearest_name nearest = {key};
        const char *const *name = known;
        while (*name && strcmp(*name, key) != 0) name++;
        if (*name || strcmp(key, "description") == 0) continue;
        for (name = known; *name; name++) nearest_consider(&nearest, *name);
        return error_invalid(e->error, "%s has the unknown key \"%.100s\"%s", e->place, key,
                             nearest_hint(&nearest).text);
    }
    return true;
}

// The value of a key, or NULL if it is missing or null.
static json_t *member(const entry *e, const char *key)
{
    json_t *value = json_object_get(e->object, key);
    return json_is_null(value) ? NULL : value;
}

static bool take_text(const entry *e, const char *key, const char **text)
{
    *text = json_string_value(member(e, key));
    if (!member(e, key)) return error_invalid(e->error, "%s lacks \"%s\"", e->place, key);
    return (*text && **text) ||
           error_invalid(e->error, "\"%s\" of %s must be some text in quotes", key, e->place);
}

// Leaves `time` alone if the key is missing. Zero needs no unit.
static bool take_time(const entry *e, const char *key, duration_kind kind, duration_fraction *time)
{
    const json_t *value = member(e, key);
    if (!value ||
        (kind < DURATION_POSITIVE && json_is_number(value) && json_number_value(value) == 0))
        return true;
    char name[sizeof e->place + 32];
    snprintf(name, sizeof name, "\"%s\" of %s", key, e->place);
    if (!json_is_string(value))
        return error_invalid(e->error, "%s needs a time with a unit, in quotes, such as \"10ms\"",
                             name);
    return duration_read(name, json_string_value(value), kind, time, e->error);
}

// Leaves `flag` alone if the key is missing.
static bool take_flag(const entry *e, const char *key, bool *flag)
{
    const json_t *value = member(e, key);
    if (value) *flag = json_is_true(value);
    return !value || json_is_boolean(value) ||
           error_invalid(e->error, "\"%s\" of %s must be true or false", key, e->place);
}

static bool take_terms(const entry *e, scenario_experiment *terms)
{
    const json_t *tolerance = member(e, "tolerance");
    if (tolerance) terms->tolerance = json_number_value(tolerance);
    if (tolerance && !json_is_false(tolerance) && terms->tolerance <= 0)
        return error_invalid(
            e->error, "\"tolerance\" of %s must be a number above 0, or false for none", e->place);
    return take_flag(e, "stop_time", &terms->stop_time);
}

static bool take_list(const entry *e, const char *key, json_t **list)
{
    *list = member(e, key);
    return !*list || json_is_array(*list) ||
           error_invalid(e->error, "\"%s\" must be a list in [ and ]", key);
}

static bool take_name(cosim_scenario *scenario, entry *e, int index)
{
    const char *name;
    if (!take_text(e, "name", &name)) return false;
    bool plain = strlen(name) <= SCENARIO_NAME_BYTES;
    for (const char *c = name; *c; c++) plain = plain && *c != '.' && !iscntrl((unsigned char)*c);
    if (!plain)
        return error_invalid(
            e->error,
            "the name \"%.120s\" must have no dot and no control character, and at "
            "most %d bytes",
            name, SCENARIO_NAME_BYTES);
    if (json_object_get(scenario->numbers, name))
        return error_invalid(e->error, "two assets are named %s", name);
    scenario->assets[index].name = name;
    snprintf(e->place, sizeof e->place, "the asset %s", name);
    return json_object_set_new(scenario->numbers, name, json_integer(index)) == 0 ||
           error_no_memory(e->error);
}

static bool take_path(cosim_scenario *scenario, const entry *e, const char *key, const char **path)
{
    const char *given, *own = scenario->request->path, *slash = strrchr(own, '/');
    if (!take_text(e, key, &given)) return false;
    const size_t folder = slash && *given != '/' ? slash + 1 - own : 0;
    char *joined;
    if (!pool_fill(&scenario->pool, joined, folder + strlen(given) + 1, e->error)) return false;
    stpcpy(mempcpy(joined, own, folder), given);
    *path = joined;
    return true;
}

static bool take_interpolation(const entry *e, scenario_interpolation *interpolation)
{
    const char *word;
    if (!member(e, "interpolation")) return true;
    if (!take_text(e, "interpolation", &word)) return false;
    *interpolation = strcmp(word, "hold") == 0 ? INTERPOLATE_HOLD : INTERPOLATE_LINEAR;
    return strcmp(word, "hold") == 0 || strcmp(word, "linear") == 0 ||
           error_invalid(e->error, "\"interpolation\" of %s must be \"linear\" or \"hold\"",
                         e->place);
}

static bool take_asset(cosim_scenario *scenario, json_t *object, int index,
                       scenario_experiment terms, halolife_error *error)
{
    static const char *const fmu_keys[] = {"name",      "fmu",       "step",     "values", "rank",
                                           "tolerance", "stop_time", "any_step", "csv",    NULL};
    static const char *const table_keys[] = {"name", "csv", "step", "interpolation", "rank", NULL};
    entry e = {object, .error = error};
    snprintf(e.place, sizeof e.place, "entry %d of \"assets\"", index + 1);
    scenario_asset *asset = &scenario->assets[index];
    *asset = (scenario_asset){.terms = terms, .is_table = member(&e, "csv")};
    if (asset->is_table && member(&e, "fmu"))
        return error_invalid(error, "%s has both \"fmu\" and \"csv\"", e.place);
    if (!check_keys(&e, asset->is_table ? table_keys : fmu_keys) ||
        !take_name(scenario, &e, index) ||
        !take_path(scenario, &e, asset->is_table ? "csv" : "fmu", &asset->path) ||
        !take_time(&e, "step", DURATION_PERIOD, &asset->step) || !take_terms(&e, &asset->terms) ||
        !take_flag(&e, "any_step", &asset->any_step) ||
        !take_interpolation(&e, &asset->interpolation))
        return false;
    if (!asset->step.per) return error_invalid(error, "%s lacks \"step\"", e.place);

    const json_t *rank = member(&e, "rank");
    asset->rank = rank ? json_integer_value(rank) : -1;
    if (rank && (!json_is_integer(rank) || asset->rank < 0))
        return error_invalid(error, "\"rank\" of %s must be a whole number from 0 up", e.place);
    asset->values = member(&e, "values") ? json_incref(member(&e, "values")) : json_object();
    return json_is_object(asset->values) ||
           error_invalid(error, "\"values\" of %s must be an object, as in {\"volume\": 0.2}",
                         e.place);
}

static bool take_connection(scenario_connection *connection, json_t *object, int index,
                            halolife_error *error)
{
    entry e = {object, .error = error};
    snprintf(e.place, sizeof e.place, "entry %d of \"connections\"", index + 1);
    connection->convert = true;
    return check_keys(&e, (const char *const[]){"from", "to", "delay", "convert", NULL}) &&
           take_text(&e, "from", &connection->from) && take_text(&e, "to", &connection->to) &&
           take_time(&e, "delay", DURATION_FROM_ZERO, &connection->delay) &&
           take_flag(&e, "convert", &connection->convert);
}

static bool take_records(cosim_scenario *scenario, const entry *e)
{
    json_t *list;
    if (!take_list(e, "record", &list)) return false;
    scenario->record_count = (int)json_array_size(list);
    if (list && !pool_fill(&scenario->pool, scenario->records, scenario->record_count, e->error))
        return false;
    for (int i = 0; i < scenario->record_count; i++)
        if (!(scenario->records[i] = json_string_value(json_array_get(list, i))))
            return error_invalid(e->error, "entry %d of \"record\" must be a name in quotes",
                                 i + 1);
    return true;
}

bool keys_take(cosim_scenario *scenario, halolife_error *error)
{
    static const char *const keys[] = {"assets",    "duration",     "connections",
                                       "record",    "record_every", "start",
                                       "tolerance", "stop_time",    NULL};
    const entry e = {scenario->root, "the scenario", error};
    json_t *assets, *connections;
    scenario_experiment terms = {NAN, true};
    if (!check_keys(&e, keys) || !take_list(&e, "assets", &assets) ||
        !take_list(&e, "connections", &connections) || !take_records(scenario, &e) ||
        !take_time(&e, "start", DURATION_SIGNED, &scenario->start) ||
        !take_time(&e, "duration", DURATION_POSITIVE, &scenario->duration) ||
        !take_time(&e, "record_every", DURATION_PERIOD, &scenario->record_every) ||
        !take_terms(&e, &terms))
        return false;
    const int asset_count = (int)json_array_size(assets);
    scenario->connection_count = (int)json_array_size(connections);
    if (asset_count == 0) return error_invalid(error, "the scenario has no \"assets\"");
    if (scenario->connection_count > MOST_CONNECTIONS)
        return error_invalid(error, "the scenario has %d connections, and the limit is %d",
                             scenario->connection_count, MOST_CONNECTIONS);
    bool ok = pool_fill(&scenario->pool, scenario->assets, asset_count, error) &&
              pool_fill(&scenario->pool, scenario->connections, scenario->connection_count, error);
    for (int i = 0; ok && i < asset_count; i++, scenario->asset_count++)
        ok = take_asset(scenario, json_array_get(assets, i), i, terms, error);
    for (int i = 0; ok && i < scenario->connection_count; i++)
        ok = take_connection(&scenario->connections[i], json_array_get(connections, i), i, error);
    return ok;
}
