#include "cosim/instances.h"

#include "base/integer.h"
#include "base/mpi/wait.h"
#include "cosim/links.h"
#include "cosim/resolve.h"

static bool make_instances(cosim_instances *local, halolife_sync_asset **assets,
                           halolife_error *error)
{
    const cosim_system *system = local->system;
    int count = 0;
    for (int i = 0; i < system->asset_count; i++) count += system->assets[i].rank == local->rank;
    if (!pool_fill(&local->pool, local->instance_of, system->asset_count, error) ||
        !pool_fill(&local->pool, local->instances, count, error) ||
        !pool_fill(&local->pool, *assets, count, error))
        return false;
    for (int i = 0; i < system->asset_count; i++) {
        const cosim_asset *asset = &system->assets[i];
        if (asset->rank != local->rank) continue;
        cosim_instance *instance = local->instance_of[i] = &local->instances[local->count];
        *instance = (cosim_instance){&local->shared, asset, i, local->count, .ending = ENDING_NONE};
        (*assets)[local->count++] =
            (halolife_sync_asset){asset->name, asset->step, instance, .on_step = instance_step};
    }
    return true;
}

// Killing a stalled FMU's host makes the call in which the asset is stuck fail like any other.
static bool kill_stalled(void *context, int asset)
{
    const cosim_instances *local = context;
    return remote_abandon(&local->instances[asset].proxy.remote);
}

bool instances_create(cosim_instances *local, MPI_Comm comm, const cosim_system *system,
                      instances_settings settings, halolife_error *error)
{
    *local = (cosim_instances){comm, .system = system, .settings = settings,
                               .shared = {.system = system, .ending = ENDING_NONE}};
    local->core_step = settings.core_step.per ? timing_ticks(system, settings.core_step, true)
                                              : system->smallest_step;
    local->max_delay = settings.max_delay.per ? timing_ticks(system, settings.max_delay, false)
                                              : links_default_delay(system, local->core_step);
    const halolife_sync_config clock = {local->max_delay, local->core_step,
                                        .realtime = settings.realtime,
                                        .stall_timeout = settings.stall_timeout};
    MPI_Comm_rank(comm, &local->rank);
    MPI_Comm_size(comm, &local->ranks);
    halolife_sync_asset *assets = NULL;
    if (!error_agree(comm, make_instances(local, &assets, error), error) ||
        !(local->sync =
              sync_create(comm, &clock, system_ticks_per_us(system), assets, local->count, error)))
        return false;
    local->shared.clock = sync_own_clock(local->sync);
    clock_set_stall_handler(local->shared.clock, kill_stalled, local);
    return error_agree(comm,
                       links_declare(system, local->instance_of, local->sync, &local->pool, error),
                       error) &&
           sync_wire(local->sync, system->duration, error);
}

static remote_room room_for(const cosim_instance *instance)
{
    remote_room room = {0};
    for (int i = 0; i < instance->asset->start_count; i++) {
        const cosim_start *start = &instance->asset->starts[i];
        const fmi_values values = system_values(&start->of, start->values);
        remote_make_room(&room, &values);
    }
    bundle_make_room(instance->inputs, &room);
    bundle_make_room(instance->outputs, &room);
    if (instance->queue) bundle_make_room(instance->queue->bundle, &room);
    return room;
}

static bool open_proxy(cosim_instances *local, cosim_instance *instance, halolife_error *error)
{
    const cosim_asset *asset = instance->asset;
    const instances_settings *own = &local->settings;
    if (asset->signals) {
        instance->proxy = (fmi_proxy){.callee = csv_input_call, .target = asset->signals};
        return true;
    }
    const proxy_settings settings = {
        asset->name,       instance->index,
        own->in_process,   placement_oversubscribed(own->placement, 2 * local->count),
        own->logging,      own->listener,
        room_for(instance)};
    return (local->scratch.keeper || scratch_make(&local->scratch, error)) &&
           proxy_open(&instance->proxy, &local->system->fmus[asset->fmu], &local->scratch,
                      &settings, error);
}

bool instances_unpack(cosim_instances *local, halolife_error *error)
{
    bool ok = true;
    for (int i = 0; ok && i < local->count; i++)
        ok = open_proxy(local, &local->instances[i], error);
    return error_agree(local->comm, ok, error);
}

void instances_reduce(const cosim_instances *local, void *values, int count, MPI_Datatype type,
                      MPI_Op operation)
{
    if (local->ranks == 1) return;
    MPI_Request request;
    wait_lock_mpi();
    MPI_Iallreduce(MPI_IN_PLACE, values, count, type, operation, local->comm, &request);
    wait_unlock_mpi();
    wait_with_backoff(&request);
}

bool instances_destroy(cosim_instances *local)
{
    const bool idle = halolife_sync_destroy(local->sync);
    scratch_remove(&local->scratch);
    for (int i = 0; idle && i < local->count; i++) proxy_close(&local->instances[i].proxy);
    if (idle) pool_free(&local->pool);
    return idle;
}
