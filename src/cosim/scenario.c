#include "cosim/scenario.h"

#include "base/duration.h"
#include "base/integer.h"
#include "base/nearest.h"
#include "base/number.h"
#include "base/ranks.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BYTES = 30000000, MOST_NAME_BYTES = 100, MOST_CONNECTIONS = 300000 };

// An object of the file, and what a message calls it.
typedef struct {
    json_t *object;
    char place[MOST_NAME_BYTES + 32];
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

// NULL for a key that is missing or null.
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
static bool take_time(const entry *e, const char *key, int64_t least, int64_t *time)
{
    const json_t *value = member(e, key);
    if (!value || (least == 0 && json_is_number(value) && json_number_value(value) == 0))
        return true;
    char name[sizeof e->place + 32];
    snprintf(name, sizeof name, "\"%s\" of %s", key, e->place);
    if (!json_is_string(value))
        return error_invalid(e->error, "%s needs a time with a unit, in quotes, such as \"10ms\"",
                             name);
    return duration_parse(name, json_string_value(value), least, time, e->error);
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
    bool plain = strlen(name) <= MOST_NAME_BYTES;
    for (const char *c = name; *c; c++) plain = plain && *c != '.' && !iscntrl((unsigned char)*c);
    if (!plain)
        return error_invalid(
            e->error,
            "the name \"%.120s\" must have no dot and no control character, and at "
            "most %d bytes",
            name, MOST_NAME_BYTES);
    if (json_object_get(scenario->numbers, name))
        return error_invalid(e->error, "two assets are named %s", name);
    scenario->assets[index].name = name;
    snprintf(e->place, sizeof e->place, "the asset %s", name);
    return json_object_set_new(scenario->numbers, name, json_integer(index)) == 0 ||
           error_failed(e->error, "out of memory");
}

static bool take_fmu(cosim_scenario *scenario, const entry *e, const char **path)
{
    const char *given, *slash = strrchr(scenario->path, '/');
    if (!take_text(e, "fmu", &given)) return false;
    const size_t folder = slash && *given != '/' ? slash + 1 - scenario->path : 0;
    char *joined;
    if (!pool_fill(&scenario->pool, joined, folder + strlen(given) + 1, e->error)) return false;
    stpcpy(mempcpy(joined, scenario->path, folder), given);
    *path = joined;
    return true;
}

static bool take_asset(cosim_scenario *scenario, json_t *object, int index, halolife_error *error)
{
    scenario_asset *asset = &scenario->assets[index];
    entry e = {object, .error = error};
    snprintf(e.place, sizeof e.place, "entry %d of \"assets\"", index + 1);
    if (!check_keys(&e, (const char *const[]){"name", "fmu", "step", "values", "rank", NULL}) ||
        !take_name(scenario, &e, index) || !take_fmu(scenario, &e, &asset->fmu) ||
        !take_time(&e, "step", 1, &asset->step))
        return false;
    if (!asset->step) return error_invalid(error, "%s lacks \"step\"", e.place);
    scenario->smallest_step = min64(scenario->smallest_step, asset->step);

    const json_t *rank = member(&e, "rank");
    asset->rank = rank ? json_integer_value(rank) : -1;
    if (rank && (!json_is_integer(rank) || asset->rank < 0))
        return error_invalid(error, "\"rank\" of %s must be a whole number from 0 up", e.place);
    asset->values = member(&e, "values");
    return !asset->values || json_is_object(asset->values) ||
           error_invalid(error, "\"values\" of %s must be an object, as in {\"volume\": 0.2}",
                         e.place);
}

static bool take_connection(scenario_connection *connection, json_t *object, int index,
                            halolife_error *error)
{
    entry e = {object, .error = error};
    snprintf(e.place, sizeof e.place, "entry %d of \"connections\"", index + 1);
    return check_keys(&e, (const char *const[]){"from", "to", "delay", NULL}) &&
           take_text(&e, "from", &connection->from) && take_text(&e, "to", &connection->to) &&
           take_time(&e, "delay", 0, &connection->delay);
}

static bool take_all(cosim_scenario *scenario, halolife_error *error)
{
    const entry e = {scenario->root, "the scenario", error};
    json_t *assets, *connections;
    if (!check_keys(&e, (const char *const[]){"assets", "duration", "connections", "record",
                                              "record_every", NULL}) ||
        !take_list(&e, "assets", &assets) || !take_list(&e, "connections", &connections) ||
        !take_list(&e, "record", &scenario->record) ||
        !take_time(&e, "duration", 1, &scenario->duration) ||
        !take_time(&e, "record_every", 1, &scenario->record_every))
        return false;
    scenario->asset_count = (int)json_array_size(assets);
    scenario->connection_count = (int)json_array_size(connections);
    if (scenario->asset_count == 0) return error_invalid(error, "the scenario has no \"assets\"");
    if (scenario->connection_count > MOST_CONNECTIONS)
        return error_invalid(error, "the scenario has %d connections, and the limit is %d",
                             scenario->connection_count, MOST_CONNECTIONS);
    bool ok = pool_fill(&scenario->pool, scenario->assets, scenario->asset_count, error) &&
              pool_fill(&scenario->pool, scenario->connections, scenario->connection_count, error);
    for (int i = 0; ok && i < scenario->asset_count; i++)
        ok = take_asset(scenario, json_array_get(assets, i), i, error);
    for (int i = 0; ok && i < scenario->connection_count; i++)
        ok = take_connection(&scenario->connections[i], json_array_get(connections, i), i, error);
    for (size_t i = 0; ok && i < json_array_size(scenario->record); i++)
        ok = json_is_string(json_array_get(scenario->record, i)) ||
             error_invalid(error, "entry %zu of \"record\" must be a name in quotes", i + 1);
    if (!scenario->record_every) scenario->record_every = scenario->smallest_step;
    return ok;
}

bool scenario_blame(const cosim_scenario *scenario, halolife_error *error)
{
    const halolife_error cause = *error;
    error_set(error, cause.status, "%.300s: %s", scenario->path, cause.message);
    return false;
}

static bool begins(const char *text, int size, const char *mark)
{
    return size >= (int)strlen(mark) && memcmp(text, mark, strlen(mark)) == 0;
}

static bool parse(cosim_scenario *scenario, const char *text, int size, halolife_error *error)
{
    const char *path = scenario->path;
    if (begins(text, size, "PK\3\4"))
        return error_invalid(
            error, "%s is a zip archive; an FMU needs a JSON scenario that names it", path);
    if (begins(text, size, "\xff\xfe") || begins(text, size, "\xfe\xff") || memchr(text, 0, size))
        return error_invalid(error, "%s is UTF-16, or not text; save it as UTF-8", path);
    const int mark = begins(text, size, "\xef\xbb\xbf") ? 3 : 0;
    json_error_t cause;
    scenario->root = json_loadb(text + mark, size - mark, JSON_REJECT_DUPLICATES, &cause);
    if (!scenario->root)
        return error_invalid(error, "%s:%d:%d: not JSON in UTF-8: %s", path, cause.line,
                             cause.column, cause.text);
    return take_all(scenario, error) || scenario_blame(scenario, error);
}

static bool load(const char *path, char *text, int *size, halolife_error *error)
{
    FILE *file = fopen(path, "re");
    if (file) *size = (int)fread(text, 1, MOST_BYTES + 1, file);
    const bool ok =
        (file && !ferror(file)) || error_invalid(error, "can't read %s: %s", path, strerror(errno));
    if (file) fclose(file);
    return ok && (*size <= MOST_BYTES || error_invalid(error, "%s is larger than the limit of %s",
                                                       path, number_of_bytes(MOST_BYTES).text));
}

bool scenario_read(MPI_Comm comm, const char *path, cosim_scenario *scenario, halolife_error *error)
{
    *scenario = (cosim_scenario){path, .numbers = json_object(), .smallest_step = INT64_MAX};
    int rank, size = 0;
    MPI_Comm_rank(comm, &rank);
    char *text = malloc(MOST_BYTES + 1); // of which only the pages that the file fills are touched
    bool ok = error_agree(comm,
                          (text || error_failed(error, "no memory to read %s", path)) &&
                              (rank != 0 || load(path, text, &size, error)),
                          error);
    if (ok) {
        ranks_broadcast(comm, &size, sizeof size, 0);
        ranks_broadcast(comm, text, size, 0);
        ok = error_agree(comm, parse(scenario, text, size, error), error);
    }
    free(text);
    return ok;
}

void scenario_free(cosim_scenario *scenario)
{
    json_decref(scenario->root);
    json_decref(scenario->numbers);
    pool_free(&scenario->pool);
}
