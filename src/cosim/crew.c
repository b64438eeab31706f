#include "cosim/crew.h"

#include "base/integer.h"
#include "base/mpi/wait.h"
#include "cosim/links.h"
#include "cosim/timing.h"

static bool make_units(cosim_crew *crew, halolife_sync_asset **assets, halolife_error *error)
{
    const cosim_system *system = crew->system;
    int count = 0;
    for (int i = 0; i < system->asset_count; i++) count += system->assets[i].rank == crew->rank;
    if (!pool_fill(&crew->pool, crew->unit_of, system->asset_count, error) ||
        !pool_fill(&crew->pool, crew->units, count, error) ||
        !pool_fill(&crew->pool, *assets, count, error))
        return false;
    for (int i = 0; i < system->asset_count; i++) {
        const cosim_asset *asset = &system->assets[i];
        if (asset->rank != crew->rank) continue;
        cosim_unit *unit = crew->unit_of[i] = &crew->units[crew->count];
        *unit = (cosim_unit){&crew->common, asset, i, crew->count, .ending = ENDING_NONE};
        (*assets)[crew->count++] =
            (halolife_sync_asset){asset->name, asset->step, unit, .on_step = unit_step};
    }
    return true;
}

// With its host killed, the call in which an asset is stuck fails like any other.
static bool kill_stalled(void *context, int asset)
{
    const cosim_crew *crew = context;
    return remote_abandon(&crew->units[asset].proxy.remote);
}

bool crew_create(cosim_crew *crew, MPI_Comm comm, const cosim_system *system,
                 crew_settings settings, halolife_error *error)
{
    *crew = (cosim_crew){comm, .system = system, .settings = settings,
                         .common = {.system = system, .ending = ENDING_NONE}};
    crew->core_step = settings.core_step.per ? timing_ticks(system, settings.core_step, true)
                                             : system->smallest_step;
    crew->max_delay = settings.max_delay.per ? timing_ticks(system, settings.max_delay, false)
                                             : links_default_delay(system, crew->core_step);
    const halolife_sync_config clock = {crew->max_delay, crew->core_step,
                                        .realtime = settings.realtime,
                                        .stall_timeout = settings.stall_timeout};
    MPI_Comm_rank(comm, &crew->rank);
    MPI_Comm_size(comm, &crew->ranks);
    halolife_sync_asset *assets = NULL;
    if (!error_agree(comm, make_units(crew, &assets, error), error) ||
        !(crew->sync =
              sync_create(comm, &clock, system_ticks_per_us(system), assets, crew->count, error)))
        return false;
    crew->common.clock = sync_own_clock(crew->sync);
    clock_set_rescuer(crew->common.clock, kill_stalled, crew);
    return error_agree(comm, links_declare(system, crew->unit_of, crew->sync, &crew->pool, error),
                       error) &&
           sync_wire(crew->sync, system->duration, error);
}

static remote_room room_for(const cosim_unit *unit)
{
    remote_room room = {0};
    for (int i = 0; i < unit->asset->start_count; i++) {
        const cosim_start *start = &unit->asset->starts[i];
        const fmi_values values = system_values(&start->of, start->values);
        remote_make_room(&room, &values);
    }
    bundle_make_room(unit->inputs, &room);
    bundle_make_room(unit->outputs, &room);
    if (unit->queue) bundle_make_room(unit->queue->bundle, &room);
    return room;
}

static bool open_proxy(cosim_crew *crew, cosim_unit *unit, halolife_error *error)
{
    const cosim_asset *asset = unit->asset;
    const crew_settings *own = &crew->settings;
    if (asset->signals) {
        unit->proxy = (fmi_proxy){.callee = source_call, .target = asset->signals};
        return true;
    }
    const proxy_settings settings = {
        asset->name,     unit->index,
        own->in_process, placement_oversubscribed(own->placement, 2 * crew->count),
        own->logging,    own->listener,
        room_for(unit)};
    return (crew->scratch.keeper || scratch_make(&crew->scratch, error)) &&
           proxy_open(&unit->proxy, &crew->system->fmus[asset->fmu], &crew->scratch, &settings,
                      error);
}

bool crew_unpack(cosim_crew *crew, halolife_error *error)
{
    bool ok = true;
    for (int i = 0; ok && i < crew->count; i++) ok = open_proxy(crew, &crew->units[i], error);
    return error_agree(crew->comm, ok, error);
}

void crew_reduce(const cosim_crew *crew, void *values, int count, MPI_Datatype type,
                 MPI_Op operation)
{
    if (crew->ranks == 1) return;
    MPI_Request request;
    wait_lock_mpi();
    MPI_Iallreduce(MPI_IN_PLACE, values, count, type, operation, crew->comm, &request);
    wait_unlock_mpi();
    wait_gently(&request);
}

bool crew_destroy(cosim_crew *crew)
{
    const bool idle = halolife_sync_destroy(crew->sync);
    scratch_remove(&crew->scratch);
    for (int i = 0; idle && i < crew->count; i++) proxy_close(&crew->units[i].proxy);
    if (idle) pool_free(&crew->pool);
    return idle;
}
