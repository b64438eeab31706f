// In each round, some connected outputs are due. Their units set the inputs that have news and get
// those outputs, and then all ranks learn the values. An output is due once the inputs that it
// needs are known. What is left over is in a loop or behind one, and is iterated.
#include "cosim/initialise.h"

#include "base/integer.h"
#include "base/ranks.h"

#include <math.h>
#include <string.h>

enum { FURTHER_PASSES = 1000, MOST_GROWTH = 1000 };
static const char *const when = "to initialise";

// For each connection.
typedef struct {
    size_t offset;       // of its value in `values`, and
    size_t fresh_offset; // in `fresh`, while it is due
    bool known, due;
    bool news;                // its input has yet to be set to the value
    int next_alike;           // the next connection from the same asset, or -1
    long double early_change; // the largest in the first passes through a loop
} initial_link;

typedef struct {
    cosim_crew *crew;
    const cosim_connection *connections;
    int count;
    initial_link *links;
    int *first_output; // for each asset, the first connection from it, or -1
    bool *has_news;    // for each asset, whether an input has become known
    unsigned char *values, *fresh, *first_guess;
    size_t bytes;
} initial_state;

static size_t room_for(const cosim_connection *connection)
{
    return 8 * divide_up((int64_t)system_bytes(&connection->from), 8);
}

static bool prepare(initial_state *state, halolife_error *error)
{
    cosim_pool *pool = &state->crew->pool;
    const int assets = state->crew->system->asset_count;
    if (!pool_fill(pool, state->links, state->count, error) ||
        !pool_fill(pool, state->first_output, assets, error) ||
        !pool_fill(pool, state->has_news, assets, error))
        return false;
    for (int i = 0; i < assets; i++) state->first_output[i] = -1, state->has_news[i] = true;
    for (int i = 0; i < state->count; i++) {
        int *first = &state->first_output[state->connections[i].from.asset];
        state->links[i] = (initial_link){state->bytes, .next_alike = *first};
        *first = i;
        state->bytes += room_for(&state->connections[i]);
    }
    return pool_fill(pool, state->values, state->bytes, error) &&
           pool_fill(pool, state->fresh, state->bytes, error) &&
           pool_fill(pool, state->first_guess, state->bytes, error);
}

static bool set_starts(cosim_unit *unit, fmi_causality kind)
{
    for (int i = 0; i < unit->asset->start_count; i++) {
        const cosim_start *start = &unit->asset->starts[i];
        const fmi_causality own = start->of.variable->causality;
        if ((own == FMI_OUTPUT ? FMI_OTHER : own) == kind &&
            !instance_set(&unit->instance, system_access(&start->of, start->values)))
            return false;
    }
    return true;
}

static bool create(cosim_unit *unit, void *argument)
{
    cosim_crew *crew = argument;
    return instance_create(&unit->instance, &crew->binaries[unit->asset->fmu], unit->asset->name,
                           crew->settings.logging, crew->settings.listener);
}

// FMI 2 lets an input be set only from the beginning of initialisation.
static bool begin(cosim_unit *unit, void *argument)
{
    (void)argument;
    fmi_instance *instance = &unit->instance;
    bool structural = false;
    for (int i = 0; i < unit->asset->start_count; i++)
        structural |= unit->asset->starts[i].of.variable->causality == FMI_STRUCTURAL;
    return (!structural ||
            (instance_configure(instance, true) && set_starts(unit, FMI_STRUCTURAL) &&
             instance_configure(instance, false))) &&
           set_starts(unit, FMI_OTHER) && instance_begin_initialisation(instance) &&
           set_starts(unit, FMI_INPUT);
}

static bool set_news(cosim_unit *unit, const initial_state *state)
{
    for (int i = unit->asset->first_input, n = unit->asset->input_count; n > 0; i++, n--) {
        initial_link *link = &state->links[i];
        if (link->news &&
            !instance_set(&unit->instance,
                          system_access(&state->connections[i].to, state->values + link->offset)))
            return false;
        link->news = false;
    }
    return true;
}

static bool evaluate(cosim_unit *unit, void *argument)
{
    const initial_state *state = argument;
    bool ok = set_news(unit, state);
    for (int i = state->first_output[unit->number]; ok && i >= 0; i = state->links[i].next_alike)
        ok = !state->links[i].due ||
             instance_get(&unit->instance,
                          system_access(&state->connections[i].from,
                                        state->fresh + state->links[i].fresh_offset));
    return ok;
}

static bool conclude(cosim_unit *unit, void *state)
{
    return set_news(unit, state) && instance_end_initialisation(&unit->instance) &&
           unit_sample(unit, 0);
}

// Fills in `fresh`, on all ranks.
static bool run_round(initial_state *state, halolife_error *error)
{
    cosim_crew *crew = state->crew;
    crew_choose_all(crew, false);
    size_t bytes = 0;
    for (int i = 0; i < state->count; i++) {
        if (!state->links[i].due) continue;
        state->links[i].fresh_offset = bytes;
        bytes += room_for(&state->connections[i]);
        const cosim_unit *writer = crew->unit_of[state->connections[i].from.asset];
        if (writer) crew->chosen[writer->index] = true;
    }
    memset(state->fresh, 0, bytes);
    if (!crew_send(crew, evaluate, state, when, error)) return false;
    ranks_reduce(crew->comm, state->fresh, (int)bytes, MPI_BYTE, MPI_BOR);
    return true;
}

static void accept_round(initial_state *state)
{
    for (int i = 0; i < state->count; i++) {
        initial_link *link = &state->links[i];
        if (!link->due) continue;
        memcpy(state->values + link->offset, state->fresh + link->fresh_offset,
               room_for(&state->connections[i]));
        link->known = link->news = state->has_news[state->connections[i].to.asset] = true;
    }
}

static bool is_ready(const initial_state *state, const cosim_variable *output)
{
    const cosim_system *system = state->crew->system;
    const cosim_asset *asset = &system->assets[output->asset];
    for (int i = asset->first_input, n = asset->input_count; n > 0; i++, n--)
        if (!state->links[i].known &&
            description_needs(system_description(system, output->asset), output->variable,
                              state->connections[i].to.variable))
            return false;
    return true;
}

static bool choose_ready(initial_state *state)
{
    bool any = false;
    for (int i = 0; i < state->count; i++) {
        const cosim_variable *output = &state->connections[i].from;
        any |= state->links[i].due =
            !state->links[i].known && state->has_news[output->asset] && is_ready(state, output);
    }
    memset(state->has_news, false, state->crew->system->asset_count);
    return any;
}

// The largest among a link's values. Unless `exact`, one that rounding could explain counts as 0.
static long double change_of(const initial_state *state, int index, bool exact)
{
    const initial_link *link = &state->links[index];
    const cosim_variable *output = &state->connections[index].from;
    const fmi_type type = output->variable->type;
    const long double tolerance = exact || type > FMI_FLOAT64 ? 0
                                  : type == FMI_FLOAT32       ? 1e-6L
                                                              : 1e-13L;
    long double largest = 0;
    for (size_t k = 0; k < output->shape.count; k++) {
        const long double old = values_at(type, state->values + link->offset, k);
        const long double new = values_at(type, state->fresh + link->fresh_offset, k);
        if (new == old || (isnan(new) && isnan(old))) continue;
        const long double change = fabsl(new - old);
        if (!isfinite(change)) return INFINITY;
        if (change > tolerance * fmaxl(fabsl(old), link->early_change))
            largest = fmaxl(largest, change);
    }
    return largest;
}

// Gives up on a link that runs away, or that still moves when the passes are used up: it goes back
// to its first value, and is due no more. False if no link has moved.
static bool judge_pass(initial_state *state, int further, const cosim_variable **unsettled)
{
    bool moved = false;
    for (int i = 0; i < state->count; i++) {
        initial_link *link = &state->links[i];
        const long double change = link->due ? change_of(state, i, further <= 0) : 0;
        if (change == 0) continue;
        moved = true;
        if (further <= 0) {
            if (isfinite(change)) link->early_change = fmaxl(link->early_change, change);
        } else if (further > FURTHER_PASSES || isinf(change) ||
                   (link->early_change > 0 && change > MOST_GROWTH * link->early_change)) {
            memcpy(state->values + link->offset, state->first_guess + link->offset,
                   room_for(&state->connections[i]));
            link->due = false;
            link->news = true;
            if (!*unsettled) *unsettled = &state->connections[i].from;
        }
    }
    return moved;
}

// Many loops are only apparent, as an FMU need not say what its outputs depend on. Those settle
// exactly, within a pass for each link. Real ones get further passes.
static bool iterate(initial_state *state, const cosim_variable **unsettled, halolife_error *error)
{
    int left = 0;
    for (int i = 0; i < state->count; i++) left += state->links[i].due = !state->links[i].known;
    for (int pass = 0, moved = left > 0; moved; pass++) {
        if (!run_round(state, error)) return false;
        moved = pass == 0 || judge_pass(state, pass - left, unsettled);
        accept_round(state);
        if (pass == 0) memcpy(state->first_guess, state->values, state->bytes);
    }
    return true;
}

bool initialise_all(cosim_crew *crew, const cosim_variable **unsettled, halolife_error *error)
{
    *unsettled = NULL;
    initial_state *state; // not on the stack: an errand that stalls may yet come back to it
    if (!error_agree(crew->comm, pool_fill(&crew->pool, state, 1, error), error)) return false;
    *state = (initial_state){crew, crew->system->connections, crew->system->connection_count};
    if (!error_agree(crew->comm, prepare(state, error), error) ||
        !crew_send_in_turn(crew, create, when, error))
        return false;
    crew_choose_all(crew, true);
    if (!crew_send(crew, begin, NULL, when, error)) return false;
    for (; choose_ready(state); accept_round(state))
        if (!run_round(state, error)) return false;
    if (!iterate(state, unsettled, error)) return false;
    crew_choose_all(crew, true);
    return crew_send(crew, conclude, state, when, error);
}
