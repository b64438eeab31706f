// Initial values are found in the stages of order.h. In each stage, an instance sets its inputs
// that have changed and gets the stage's outputs, and then all ranks exchange the values. The
// stages of algebraic loops are repeated as a fixed-point iteration.
#include "cosim/initialise.h"

#include "base/integer.h"
#include "cosim/order.h"
#include "cosim/tasks.h"

#include <math.h>
#include <string.h>

enum { FURTHER_PASSES = 1000, MOST_GROWTH = 1000 };

// For each connection.
typedef struct {
    size_t offset;    // of its value in `values`, `fresh` and `first_guess`
    bool pending;     // its input has yet to be set to the value
    int next_pending; // the next pending connection into the same asset, or -1
    bool given_up;
    long double early_change; // the largest in the first passes through a loop
} initial_value;

// For each instance.
typedef struct {
    int first_pending;      // the head of its list of pending connections, or -1
    int first_due, end_due; // its outputs of this stage, as places in the order
} initial_work;

typedef struct {
    cosim_instances *local;
    const cosim_connection *connections;
    initial_order order;
    initial_value *initials;
    initial_work *work;
    int *due_instances;
    unsigned char *values, *fresh, *first_guess;
    const cosim_variable *unconverged;
} initial_state;

static size_t room_for(const cosim_connection *connection)
{
    return 8 * divide_up((int64_t)system_bytes(&connection->from), 8);
}

static bool prepare(initial_state *state, halolife_error *error)
{
    cosim_instances *local = state->local;
    memory_pool *pool = &local->pool;
    const int count = local->system->connection_count;
    if (!order_make(&state->order, local->system, pool, error) ||
        !pool_fill(pool, state->initials, count, error) ||
        !pool_fill(pool, state->work, local->count, error) ||
        !pool_fill(pool, state->due_instances, local->count, error))
        return false;
    for (int i = 0; i < local->count; i++) state->work[i].first_pending = -1;
    size_t bytes = 0;
    for (const int *i = state->order.connections; i < state->order.connections + count; i++) {
        state->initials[*i].offset = bytes;
        bytes += room_for(&state->connections[*i]);
    }
    return pool_fill(pool, state->values, bytes, error) &&
           pool_fill(pool, state->fresh, bytes, error) &&
           pool_fill(pool, state->first_guess, bytes, error);
}

// The instances' tasks

static bool load(cosim_instance *instance)
{
    return proxy_load(&instance->proxy);
}

static bool instantiate(cosim_instance *instance)
{
    return proxy_instantiate(&instance->proxy);
}

static bool end(cosim_instance *instance)
{
    return proxy_end(&instance->proxy);
}

static void set_starts(cosim_instance *instance, fmi_causality kind)
{
    for (int i = 0; i < instance->asset->start_count; i++) {
        const cosim_start *start = &instance->asset->starts[i];
        const fmi_causality own = start->of.variable->causality;
        if ((own == FMI_OUTPUT ? FMI_OTHER : own) == kind)
            proxy_queue(&instance->proxy,
                        &(fmi_call){CALL_SET, system_values(&start->of, start->values)});
    }
}

// FMI 2 lets an input be set only from the beginning of initialisation.
static bool enter_initialisation(cosim_instance *instance)
{
    fmi_proxy *proxy = &instance->proxy;
    const fmi_experiment experiment = instance->asset->experiment;
    bool structural = false;
    for (int i = 0; i < instance->asset->start_count; i++)
        structural |= instance->asset->starts[i].of.variable->causality == FMI_STRUCTURAL;
    if (structural) {
        proxy_queue(proxy, &(fmi_call){CALL_ENTER_CONFIGURATION});
        set_starts(instance, FMI_STRUCTURAL);
        proxy_queue(proxy, &(fmi_call){CALL_EXIT_CONFIGURATION});
    }
    set_starts(instance, FMI_OTHER);
    if (proxy->traits.version == 2)
        proxy_queue(proxy, &(fmi_call){CALL_SETUP_EXPERIMENT, .experiment = experiment});
    proxy_queue(proxy, &(fmi_call){CALL_ENTER_INITIALISATION, .experiment = experiment});
    set_starts(instance, FMI_INPUT);
    return proxy_finish(proxy) == FMI_OK;
}

static void set_pending(cosim_instance *instance, const initial_state *state)
{
    for (int *i = &state->work[instance->index].first_pending; *i >= 0;
         *i = state->initials[*i].next_pending) {
        initial_value *initial = &state->initials[*i];
        proxy_queue(&instance->proxy,
                    &(fmi_call){CALL_SET, system_values(&state->connections[*i].to,
                                                        state->values + initial->offset)});
        initial->pending = false;
    }
}

static bool evaluate(cosim_instance *instance)
{
    const initial_state *state = instance->shared->task_context;
    const initial_work *work = &state->work[instance->index];
    set_pending(instance, state);
    for (int place = work->first_due; place < work->end_due; place++) {
        const int i = state->order.connections[place];
        proxy_queue(&instance->proxy,
                    &(fmi_call){CALL_GET, system_values(&state->connections[i].from,
                                                        state->fresh + state->initials[i].offset)});
    }
    return proxy_finish(&instance->proxy) == FMI_OK;
}

static bool exit_initialisation(cosim_instance *instance)
{
    set_pending(instance, instance->shared->task_context);
    return proxy_exit_initialisation(&instance->proxy) && instance_sample(instance, 0);
}

// The stages

// Gets the outputs of one stage into `fresh`, on all ranks.
static bool run_stage(initial_state *state, int stage)
{
    const cosim_instances *local = state->local;
    const int *listed = state->order.connections, *places = &state->order.stages[stage];
    int count = 0;
    size_t bytes = 0;
    for (int place = places[0]; place < places[1]; place++) {
        bytes += room_for(&state->connections[listed[place]]);
        const cosim_instance *writer =
            local->instance_of[state->connections[listed[place]].from.asset];
        if (!writer) continue;
        if (count == 0 || state->due_instances[count - 1] != writer->index)
            state->work[state->due_instances[count++] = writer->index].first_due = place;
        state->work[writer->index].end_due = place + 1;
    }
    unsigned char *fresh =
        memset(state->fresh + state->initials[listed[places[0]]].offset, 0, bytes);
    if (!tasks_agree(state->local, tasks_run(state->local, evaluate, state->due_instances, count)))
        return false;
    instances_reduce(local, fresh, (int)bytes, MPI_BYTE, MPI_BOR);
    return true;
}

static void accept(initial_state *state, int index, const unsigned char *block)
{
    initial_value *initial = &state->initials[index];
    const cosim_connection *connection = &state->connections[index];
    memcpy(state->values + initial->offset, block + initial->offset, room_for(connection));
    const cosim_instance *reader = state->local->instance_of[connection->to.asset];
    if (!reader || initial->pending) return;
    initial->pending = true;
    initial->next_pending = state->work[reader->index].first_pending;
    state->work[reader->index].first_pending = index;
}

// The largest change among a connection's values. Unless `exact`, a rounding error counts as 0.
static long double change_of(const initial_state *state, int index, bool exact)
{
    const initial_value *initial = &state->initials[index];
    const cosim_variable *output = &state->connections[index].from;
    const fmi_type type = output->variable->type;
    const long double tolerance = exact || type > FMI_FLOAT64 ? 0
                                  : type == FMI_FLOAT32       ? 1e-6L
                                                              : 1e-13L;
    long double largest = 0;
    for (size_t k = 0; k < output->shape.count; k++) {
        const long double old = values_at(type, state->values + initial->offset, k);
        const long double new = values_at(type, state->fresh + initial->offset, k);
        if (new == old || (isnan(new) && isnan(old))) continue;
        const long double change = fabsl(new - old);
        if (!isfinite(change)) return INFINITY;
        if (change > tolerance * fmaxl(fabsl(old), initial->early_change))
            largest = fmaxl(largest, change);
    }
    return largest;
}

// A loop with many tears can overflow in its early passes. Its values then stop changing, which
// must not pass for convergence.
static bool has_overflowed(const initial_state *state, int index)
{
    const size_t offset = state->initials[index].offset;
    const cosim_variable *output = &state->connections[index].from;
    for (size_t k = 0; k < output->shape.count; k++)
        if (!isfinite(values_at(output->variable->type, state->values + offset, k)) &&
            isfinite(values_at(output->variable->type, state->first_guess + offset, k)))
            return true;
    return false;
}

// Accepts a connection's new value, and returns true if it has yet to converge. One that diverges,
// or still changes when the passes run out, goes back to its first value for good. `further` counts
// the passes after the early ones, which are those that an apparent loop may need.
static bool iterate(initial_state *state, int index, int further)
{
    initial_value *initial = &state->initials[index];
    if (initial->given_up) return false;
    const long double change = further > 0 && has_overflowed(state, index)
                                   ? INFINITY
                                   : change_of(state, index, further <= 0);
    if (further <= 0 && isfinite(change))
        initial->early_change = fmaxl(initial->early_change, change);
    initial->given_up =
        further > 0 && change > 0 &&
        (further > FURTHER_PASSES || isinf(change) ||
         (initial->early_change > 0 && change > MOST_GROWTH * initial->early_change));
    if (initial->given_up && !state->unconverged)
        state->unconverged = &state->connections[index].from;
    if (change > 0) accept(state, index, initial->given_up ? state->first_guess : state->fresh);
    return change > 0 || has_overflowed(state, index);
}

// Many loops are only apparent, as an FMU need not say what its outputs depend on. Those converge
// exactly, within one forward pass for each tear. Real loops get further passes. Every other pass
// goes backwards, so that values travel far in one pass whichever way a chain was ordered.
static bool run_pass(initial_state *state, int pass, bool *moved)
{
    const initial_order *order = &state->order;
    const int first = pass == 0 ? 0 : order->first_looped;
    *moved = pass == 0;
    for (int n = first; n < order->stage_count; n++) {
        const int stage = pass % 2 ? order->stage_count - 1 - (n - first) : n;
        if (!run_stage(state, stage)) return false;
        for (int place = order->stages[stage]; place < order->stages[stage + 1]; place++) {
            const int index = order->connections[place];
            const cosim_connection *connection = &state->connections[index];
            unsigned char *fresh = state->fresh + state->initials[index].offset;
            if (connection->converts)
                values_convert(&connection->conversion, connection->to.variable->type, fresh,
                               connection->to.shape.count);
            if (pass > 0) {
                *moved |= iterate(state, index, pass - 2 * order->tears[index] - 2);
            } else {
                memcpy(state->first_guess + state->initials[index].offset, fresh,
                       room_for(connection));
                accept(state, index, state->fresh);
            }
        }
    }
    return true;
}

static void run_tasks(initial_state *state)
{
    cosim_instances *local = state->local;
    bool ok = tasks_agree(local, tasks_run_in_turn(local, load, false)) &&
              tasks_agree(local, tasks_run_in_turn(local, instantiate, false)) &&
              tasks_agree(local, tasks_run(local, enter_initialisation, NULL, 0));
    bool moved = true;
    for (int pass = 0; ok && moved; pass++) ok = run_pass(state, pass, &moved);
    if (ok) tasks_run(local, exit_initialisation, NULL, 0);
}

bool initialise_all(cosim_instances *local, const cosim_variable **unconverged,
                    halolife_error *error)
{
    initial_state *state; // not on the stack, since a stalled task may use it later
    if (!error_agree(local->comm, pool_fill(&local->pool, state, 1, error), error)) return false;
    *state = (initial_state){local, local->system->connections};
    local->shared.task_context = state;
    if (!error_agree(local->comm, prepare(state, error), error) ||
        !tasks_begin(state->local, error))
        return false;
    run_tasks(state);
    *unconverged = state->unconverged;
    return tasks_end(state->local, "to initialise", error);
}

bool initialise_end(cosim_instances *local, halolife_error *error)
{
    if (!tasks_begin(local, error)) return false;
    tasks_run_in_turn(local, end, true);
    return tasks_end(local, "to end", error);
}
