#include "cosim/system.h"

#include "base/agree.h"
#include "base/integer.h"
#include "base/wait.h"
#include "cosim/variables.h"

#include <halolife/sync.h>
#include <stdio.h>
#include <string.h>

// An asset with no rank of its own goes by its place in the list, so neighbours stay together.
static bool place_assets(cosim_system *system, int ranks, halolife_error *error)
{
    const cosim_scenario *scenario = system->scenario;
    int *counts;
    if (!pool_fill(&system->pool, counts, ranks, error)) return false;
    for (int i = 0, share = 0; i < system->asset_count; i++) {
        const scenario_asset *given = &scenario->assets[i];
        while (i >= share_start(system->asset_count, ranks, share + 1)) share++;
        const int rank = given->rank < 0 ? share : (int)(given->rank % ranks);
        if (given->rank >= ranks && !system->moved) system->moved = given;
        system->assets[i] = (cosim_asset){given->name, given->step, rank};
        if (++counts[rank] > HALOLIFE_SYNC_MAX_ASSETS)
            return error_invalid(error, "rank %d would have more than the limit of %d assets", rank,
                                 HALOLIFE_SYNC_MAX_ASSETS);
    }
    return true;
}

static bool read_fmus(cosim_system *system, halolife_error *error)
{
    for (int i = 0; i < system->asset_count; i++) {
        const char *path = system->scenario->assets[i].fmu;
        int fmu = 0;
        while (fmu < system->fmu_count && strcmp(system->fmus[fmu].path, path) != 0) fmu++;
        system->assets[i].fmu = fmu;
        wait_attend();
        if (fmu == system->fmu_count &&
            !archive_read(&system->fmus[system->fmu_count++], path, error))
            return false;
    }
    return true;
}

// A copy of the file under another name is still the same FMU.
static bool check_instances(const cosim_system *system, halolife_error *error)
{
    for (int i = 0; i < system->asset_count; i++) {
        const fmi_description *own = system_description(system, i);
        for (int j = 0; own->once_per_process && j < i; j++) {
            const fmi_description *other = system_description(system, j);
            const cosim_asset *first = &system->assets[j], *second = &system->assets[i];
            if (first->rank == second->rank && strcmp(own->token, other->token) == 0 &&
                strcmp(own->identifier, other->identifier) == 0)
                return error_invalid(
                    error,
                    "%s allows one instance in a process, and both %s and %s use it "
                    "on rank %d; start more ranks, and give each its own \"rank\"",
                    system->fmus[second->fmu].path, first->name, second->name, second->rank);
        }
    }
    return true;
}

static bool agree_on_fmus(MPI_Comm comm, const cosim_system *system, halolife_error *error)
{
    for (const fmi_archive *fmu = system->fmus; fmu < system->fmus + system->fmu_count; fmu++) {
        char name[200];
        snprintf(name, sizeof name, "the checksum of %.150s", fmu->path);
        if (!agree_on(comm, &(shared_setting){name, agree_unsigned(fmu->fingerprint)}, 1, error))
            return false;
    }
    return true;
}

bool system_resolve(MPI_Comm comm, const cosim_scenario *scenario, cosim_system *system,
                    halolife_error *error)
{
    *system = (cosim_system){scenario, .asset_count = scenario->asset_count};
    int ranks;
    MPI_Comm_size(comm, &ranks);
    const bool read = pool_fill(&system->pool, system->assets, system->asset_count, error) &&
                      pool_fill(&system->pool, system->fmus, system->asset_count, error) &&
                      place_assets(system, ranks, error) && read_fmus(system, error);
    return error_agree(comm, read, error) && agree_on_fmus(comm, system, error) &&
           error_agree(comm,
                       (check_instances(system, error) && variables_resolve(system, error)) ||
                           scenario_blame(scenario, error),
                       error);
}

void system_free(cosim_system *system)
{
    for (int i = 0; i < system->fmu_count; i++) archive_free(&system->fmus[i]);
    pool_free(&system->pool);
}
