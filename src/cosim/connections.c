#include "cosim/resolve.h"

#include "base/text/number.h"
#include "cosim/variables.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_CONNECTED_BYTES = 1000000000 };

static bool check_types(const cosim_system *system, const cosim_connection *connection,
                        halolife_error *error)
{
    const cosim_variable *from = &connection->from, *to = &connection->to;
    return (from->variable->type == to->variable->type &&
            from->shape.dimensions == to->shape.dimensions &&
            memcmp(from->shape.sizes, to->shape.sizes, sizeof to->shape.sizes) == 0) ||
           error_invalid(error, "their types are %s and %s", variables_type(system, from).text,
                         variables_type(system, to).text);
}

static void check_definition(cosim_system *system, const cosim_variable *end)
{
    const fmi_unit *unit = end->variable->unit;
    if (units_contradicts_name(unit))
        system_warn(system,
                    "%s.%.200s is converted by its FMU's definition of %.50s, with a factor of %g "
                    "and an offset of %g, which is not the usual one",
                    system->assets[end->asset].name, end->name, unit->name, unit->factor,
                    unit->offset);
}

static bool find_conversion(cosim_system *system, cosim_connection *connection,
                            halolife_error *error)
{
    const char *remedy =
        system->scenario->single_fmu ? "" : "; \"convert\": false passes the value as it is";
    const fmi_variable *from = connection->from.variable, *to = connection->to.variable;
    const fmi_item *item = units_unlike_item(from, to);
    if (item)
        return error_invalid(error, "only the first has the item \"%.100s\" as number %lld%s",
                             item->name, (long long)item->value, remedy);
    const units_verdict verdict =
        from->type > FMI_FLOAT64 ? UNITS_SAME : units_compare(from, to, &connection->conversion);
    connection->converts = verdict == UNITS_CONVERT;
    if (connection->converts) {
        check_definition(system, &connection->from);
        check_definition(system, &connection->to);
    }
    if (verdict == UNITS_UNKNOWN)
        system_warn(
            system,
            "%s.%.200s gets a value in %.50s as it is, for want of a way to convert that to %.50s",
            system->assets[connection->to.asset].name, connection->to.name, from->unit->name,
            to->unit->name);
    return verdict != UNITS_UNLIKE ||
           error_invalid(error, "their units, %.50s and %.50s, have unlike dimensions%s",
                         from->unit->name, to->unit->name, remedy);
}

// Checks a connection whose two ends have been found, and finds its conversion of units.
static bool join(cosim_system *system, cosim_connection *connection, bool convert,
                 halolife_error *error)
{
    cosim_variable *from = &connection->from, *to = &connection->to;
    csv_input *signals = system->assets[from->asset].signals;
    if (signals && !(from->variable = csv_input_connect(
                         signals, from->variable, to->variable,
                         system_description(system, to->asset)->version, &system->pool, error)))
        return false;
    halolife_error cause;
    return (check_types(system, connection, &cause) &&
            (!convert || find_conversion(system, connection, &cause))) ||
           error_invalid(error, "can't connect %s.%.200s to %s.%.200s: %s",
                         system->assets[from->asset].name, from->name,
                         system->assets[to->asset].name, to->name, cause.message);
}

static bool take_given(cosim_system *system, halolife_error *error)
{
    const cosim_scenario *scenario = system->scenario;
    bool ok = pool_fill(&system->pool, system->connections, scenario->connection_count, error);
    for (int i = 0; ok && i < scenario->connection_count; i++) {
        const scenario_connection *given = &scenario->connections[i];
        cosim_connection *connection = &system->connections[system->connection_count++];
        connection->delay = timing_ticks(system, given->delay, true);
        ok = variables_find(system, given->from, TO_READ, &connection->from, error) &&
             variables_find(system, given->to, TO_WRITE, &connection->to, error) &&
             join(system, connection, given->convert, error);
    }
    return ok;
}

// --input: each column feeds the FMU's input of its name. Loggers have other columns too.
static bool take_by_name(cosim_system *system, halolife_error *error)
{
    const signal_table *table = &system->assets[1].signals->table;
    if (!pool_fill(&system->pool, system->connections, table->column_count, error)) return false;
    for (int i = 0; i < table->column_count; i++) {
        const char *name = table->columns[i].name;
        cosim_connection *connection = &system->connections[system->connection_count];
        const bool is_last = i + 1 == table->column_count;
        halolife_error cause;
        if (!is_last && i - system->connection_count >= SYSTEM_MOST_WARNINGS &&
            variables_owner(system, name) < 0 &&
            !description_find(system_description(system, 0), name)) {
            system->warnings++; // it wouldn't be shown, so skip the search for a nearest name
        } else if (variables_find(system, name, TO_WRITE, &connection->to, &cause)) {
            system->connection_count++;
            if (!variables_find_in(system, 1, name, TO_READ, &connection->from, error) ||
                !join(system, connection, true, error))
                return false;
        } else if (is_last && system->connection_count == 0) {
            return error_invalid(error, "no column of %s names an input: %s", table->path,
                                 cause.message);
        } else {
            system_warn(system, "column %d of %s isn't used: %s", i + 2, table->path,
                        cause.message);
        }
    }
    return true;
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

static bool is_repeat(const cosim_connection *a, const cosim_connection *b)
{
    return by_link(a, b) == 0 && a->from.variable->reference == b->from.variable->reference &&
           a->converts == b->converts;
}

// Refuses an input with two sources, but merely drops an exact duplicate of a connection.
static bool check_sources(cosim_system *system, halolife_error *error)
{
    cosim_connection *all = system->connections;
    const int given = system->connection_count;
    qsort(all, given, sizeof *all, by_input);
    system->connection_count = 0;
    for (int i = 0; i < given; i++) {
        const cosim_connection *last = i ? &all[system->connection_count - 1] : NULL,
                               *next = &all[i];
        if (!last || by_input(last, next) != 0)
            all[system->connection_count++] = *next;
        else if (!is_repeat(last, next))
            return error_invalid(error, "%s.%.200s has two sources: %s.%.200s and %s.%.200s%s",
                                 system->assets[next->to.asset].name, next->to.name,
                                 system->assets[last->from.asset].name, last->from.name,
                                 system->assets[next->from.asset].name, next->from.name,
                                 last->delay != next->delay ? ", with different delays" : "");
    }
    return true;
}

bool connections_resolve(cosim_system *system, halolife_error *error)
{
    const bool has_input = system->scenario->request->input;
    if (!(has_input ? take_by_name : take_given)(system, error) || !check_sources(system, error))
        return false;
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
