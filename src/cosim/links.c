#include "cosim/links.h"

#include "base/integer.h"
#include "sync/config.h"
#include "sync/ports/ports.h"

#include <math.h>
#include <stdio.h>

enum { USUAL_DELAYS_A_SECOND = 10, USUAL_BYTES = 1 << 28 };

static double port_bytes(const cosim_system *system, const clock_config *clock)
{
    double bytes = 0;
    for (int i = 0; i < system->connection_count; i++) {
        const cosim_connection *c = &system->connections[i];
        bytes += (double)system_bytes(&c->from) *
                 (double)ports_slots(clock, system->assets[c->from.asset].step,
                                     system->assets[c->to.asset].step, c->delay, system->duration);
    }
    return bytes;
}

int64_t links_default_delay(const cosim_system *system, int64_t core_step)
{
    clock_config clock = {.core_step = core_step};
    int64_t least = 0;
    for (int i = 0; i < system->asset_count; i++)
        least = max64(least, config_least_delay(&clock, system->assets[i].step));
    clock.max_delay = max64(least, system->ticks_per_second / USUAL_DELAYS_A_SECOND);
    while (clock.max_delay > least && port_bytes(system, &clock) > USUAL_BYTES)
        clock.max_delay = max64(least, clock.max_delay / 2);
    return clock.max_delay;
}

static int length_of_link(const cosim_system *system, int first)
{
    const cosim_connection *link = &system->connections[first];
    int count = 1;
    while (first + count < system->connection_count && link[count].to.asset == link->to.asset &&
           link[count].from.asset == link->from.asset && link[count].delay == link->delay)
        count++;
    return count;
}

typedef struct {
    halolife_sync *sync;
    memory_pool *pool;
    halolife_error *error;

    // Of the link at hand.
    const cosim_connection *connections;
    int count;
    char name[HALOLIFE_SYNC_MAX_NAME + 1];
    const cosim_variable **ends;
    size_t *offsets;
} link_maker;

static cosim_bundle *add_bundle(const link_maker *maker, bool reading, cosim_bundle **list)
{
    for (int i = 0; i < maker->count; i++)
        maker->ends[i] = reading ? &maker->connections[i].to : &maker->connections[i].from;
    cosim_bundle *bundle =
        bundle_make(maker->pool, maker->ends, maker->count, maker->offsets, maker->error);
    if (bundle) bundle->next = *list, *list = bundle;
    return bundle;
}

static bool declare_output(const link_maker *maker, cosim_instance *instance)
{
    const cosim_bundle *bundle = add_bundle(maker, false, &instance->outputs);
    if (bundle)
        halolife_sync_output(maker->sync, instance->index, maker->name, NULL, bundle->bytes,
                             bundle->size);
    return bundle;
}

static bool declare_input(const link_maker *maker, cosim_instance *instance)
{
    const cosim_bundle *bundle = add_bundle(maker, true, &instance->inputs);
    if (!bundle) return false;
    halolife_sync_input(maker->sync, instance->index, maker->name, NULL, bundle->bytes,
                        bundle->size);
    halolife_sync_connect(maker->sync, maker->name, maker->name, maker->connections->delay);
    for (int i = 0; i < maker->count; i++) {
        const cosim_connection *connection = &maker->connections[i];
        const fmi_variable *input = connection->to.variable;
        if (!connection->converts && isnan(input->min) && isnan(input->max)) continue;
        instance_check *check;
        if (!pool_fill(maker->pool, check, 1, maker->error)) return false;
        *check = (instance_check){instance->checks, connection, bundle->bytes + maker->offsets[i]};
        instance->checks = check;
    }
    return true;
}

bool links_declare(const cosim_system *system, cosim_instance *const *instance_of,
                   halolife_sync *sync, memory_pool *pool, halolife_error *error)
{
    link_maker maker = {sync, pool, error};
    bool ok = pool_fill(pool, maker.ends, system->connection_count, error) &&
              pool_fill(pool, maker.offsets, system->connection_count, error);
    for (int first = 0; ok && first < system->connection_count; first += maker.count) {
        maker.connections = &system->connections[first];
        maker.count = length_of_link(system, first);
        const int from = maker.connections->from.asset, to = maker.connections->to.asset;
        snprintf(maker.name, sizeof maker.name, "%.45s to %.45s (link %d)",
                 system->assets[from].name, system->assets[to].name, first + 1);
        ok = (!instance_of[from] || declare_output(&maker, instance_of[from])) &&
             (!instance_of[to] || declare_input(&maker, instance_of[to]));
    }
    return ok;
}
