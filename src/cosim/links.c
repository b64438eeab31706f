#include "cosim/links.h"

#include "base/integer.h"
#include "sync/plan.h"
#include "sync/ports/ports.h"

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
        least = max64(least, plan_least_delay(&clock, system->assets[i].step));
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

static bool add_check(cosim_unit *unit, const cosim_connection *connection, void *values,
                      cosim_pool *pool, halolife_error *error)
{
    const fmi_variable *input = connection->to.variable;
    if (!connection->converts && !input->has_min && !input->has_max) return true;
    unit_check *check;
    if (!pool_fill(pool, check, 1, error)) return false;
    *check = (unit_check){unit->checks, connection, values};
    unit->checks = check;
    return true;
}

bool links_declare(const cosim_system *system, cosim_unit *const *unit_of, halolife_sync *sync,
                   cosim_pool *pool, halolife_error *error)
{
    const cosim_variable **ends;
    size_t *offsets;
    if (!pool_fill(pool, ends, system->connection_count, error) ||
        !pool_fill(pool, offsets, system->connection_count, error))
        return false;
    for (int first = 0, count; first < system->connection_count; first += count) {
        const cosim_connection *link = &system->connections[first];
        count = length_of_link(system, first);
        char name[HALOLIFE_SYNC_MAX_NAME + 1];
        snprintf(name, sizeof name, "%.45s to %.45s (link %d)",
                 system->assets[link->from.asset].name, system->assets[link->to.asset].name,
                 first + 1);
        for (int reading = 0; reading < 2; reading++) {
            cosim_unit *unit = unit_of[reading ? link->to.asset : link->from.asset];
            if (!unit) continue;
            for (int i = 0; i < count; i++) ends[i] = reading ? &link[i].to : &link[i].from;
            cosim_bundle *bundle = bundle_make(pool, ends, count, offsets, error);
            if (!bundle) return false;
            for (int i = 0; reading && i < count; i++)
                if (!add_check(unit, &link[i], bundle->bytes + offsets[i], pool, error))
                    return false;
            cosim_bundle **list = reading ? &unit->inputs : &unit->outputs;
            bundle->next = *list;
            *list = bundle;
            if (reading) {
                halolife_sync_input(sync, unit->index, name, NULL, bundle->bytes, bundle->size);
                halolife_sync_connect(sync, name, name, link->delay);
            } else {
                halolife_sync_output(sync, unit->index, name, NULL, bundle->bytes, bundle->size);
            }
        }
    }
    return true;
}
