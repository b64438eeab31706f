#include "cosim/crew.h"

#include "base/ranks.h"
#include "cosim/links.h"

#include <string.h>

static bool make_units(cosim_crew *crew, halolife_sync_asset **assets, halolife_error *error)
{
    const cosim_system *system = crew->system;
    int count = 0;
    for (int i = 0; i < system->asset_count; i++) count += system->assets[i].rank == crew->rank;
    if (!pool_fill(&crew->pool, crew->binaries, system->fmu_count, error) ||
        !pool_fill(&crew->pool, crew->unit_of, system->asset_count, error) ||
        !pool_fill(&crew->pool, crew->units, count, error) ||
        !pool_fill(&crew->pool, crew->chosen, count, error) ||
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

bool crew_create(cosim_crew *crew, MPI_Comm comm, const cosim_system *system,
                 crew_settings settings, halolife_error *error)
{
    halolife_sync_config *clock = &settings.clock;
    clock->trace = NULL;
    if (!clock->core_step) clock->core_step = system->scenario->smallest_step;
    if (clock->max_delay < 0)
        clock->max_delay = links_default_delay(system, clock->core_step, settings.duration);
    *crew = (cosim_crew){comm, .system = system, .settings = settings,
                         .common = {.duration = settings.duration, .ending = ENDING_NONE}};
    MPI_Comm_rank(comm, &crew->rank);
    MPI_Comm_size(comm, &crew->ranks);
    halolife_sync_asset *assets = NULL;
    if (!error_agree(comm, make_units(crew, &assets, error), error) ||
        !(crew->sync = halolife_sync_create(comm, clock, assets, crew->count, error)))
        return false;
    crew->common.clock = sync_own_clock(crew->sync);
    crew->most = crew->count;
    ranks_reduce(comm, &crew->most, 1, MPI_INT, MPI_MAX);
    return error_agree(comm, links_declare(system, crew->unit_of, crew->sync, &crew->pool, error),
                       error) &&
           sync_wire(crew->sync, settings.duration, error);
}

bool crew_load(cosim_crew *crew, halolife_error *error)
{
    bool ok = crew->count == 0 || scratch_make(&crew->scratch, error);
    for (int i = 0; ok && i < crew->count; i++) {
        const int fmu = crew->units[i].asset->fmu;
        char directory[PATH_MAX + 16];
        snprintf(directory, sizeof directory, "%s/%d", crew->scratch.path, fmu);
        ok = crew->binaries[fmu].library ||
             binary_load(&crew->binaries[fmu], &crew->system->fmus[fmu], directory, error);
    }
    return error_agree(crew->comm, ok, error);
}

void crew_choose_all(cosim_crew *crew, bool chosen)
{
    memset(crew->chosen, chosen, crew->count);
}

static void run_errand(void *context)
{
    cosim_unit *unit = context;
    unit->failed = !unit->common->errand(unit, unit->common->argument);
}

static bool check_units(const cosim_crew *crew, const char *what, halolife_error *error)
{
    const cosim_unit *failed = NULL;
    for (int i = 0; i < crew->count; i++)
        if (crew->chosen[i] && crew->units[i].failed &&
            (!failed || crew->units[i].instance.was_fatal))
            failed = &crew->units[i];
    return error_agree(crew->comm,
                       !failed || error_failed(error, "%s failed %s: %s", failed->asset->name, what,
                                               failed->instance.cause.message),
                       error);
}

static bool dispatch(cosim_crew *crew, unit_errand *errand, void *argument, halolife_error *error)
{
    crew->common.errand = errand;
    crew->common.argument = argument;
    return sync_run_errand(crew->sync, run_errand, crew->chosen, error);
}

bool crew_send(cosim_crew *crew, unit_errand *errand, void *argument, const char *what,
               halolife_error *error)
{
    return dispatch(crew, errand, argument, error) && check_units(crew, what, error);
}

bool crew_send_in_turn(cosim_crew *crew, unit_errand *errand, const char *what,
                       halolife_error *error)
{
    for (int turn = 0; turn < crew->most; turn++) {
        crew_choose_all(crew, false);
        if (turn < crew->count) crew->chosen[turn] = true;
        if (!dispatch(crew, errand, crew, error)) return false;
    }
    crew_choose_all(crew, true);
    return check_units(crew, what, error);
}

static bool end_instance(cosim_unit *unit, void *crew)
{
    (void)crew;
    return instance_end(&unit->instance);
}

bool crew_end_instances(cosim_crew *crew, halolife_error *error)
{
    return crew_send_in_turn(crew, end_instance, "to end", error);
}

bool crew_destroy(cosim_crew *crew)
{
    const bool idle = halolife_sync_destroy(crew->sync);
    for (int i = 0; idle && crew->binaries && i < crew->system->fmu_count; i++)
        binary_unload(&crew->binaries[i]);
    scratch_remove(&crew->scratch);
    if (idle) pool_free(&crew->pool);
    return idle;
}
