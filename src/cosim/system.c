#include "cosim/system.h"

#include "base/integer.h"
#include "base/mpi/agree.h"
#include "base/mpi/wait.h"
#include "cosim/resolve.h"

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
        system->assets[i] = (cosim_asset){given->name, .rank = rank};
        if (++counts[rank] > HALOLIFE_SYNC_MAX_ASSETS)
            return error_invalid(error, "rank %d would have more than the limit of %d assets", rank,
                                 HALOLIFE_SYNC_MAX_ASSETS);
    }
    return true;
}

// Only its own rank keeps the rows of a CSV file.
static bool read_signals(cosim_system *system, int asset, int rank, halolife_error *error)
{
    cosim_asset *own = &system->assets[asset];
    own->fmu = system->fmu_count++;
    return pool_fill(&system->pool, own->signals, 1, error) &&
           csv_input_read(own->signals, &system->scenario->assets[asset], own->rank == rank,
                          &system->fmus[own->fmu], error);
}

static bool read_fmu(cosim_system *system, int asset, halolife_error *error)
{
    const char *path = system->scenario->assets[asset].path;
    int *fmu = &system->assets[asset].fmu;
    while (*fmu < system->fmu_count &&
           (!system->fmus[*fmu].platform || strcmp(system->fmus[*fmu].path, path) != 0))
        ++*fmu;
    return *fmu < system->fmu_count ||
           archive_read(&system->fmus[system->fmu_count++], path, error);
}

static bool read_files(cosim_system *system, int rank, halolife_error *error)
{
    bool ok = true;
    for (int i = 0; ok && i < system->asset_count; i++) {
        wait_poll_watchdog();
        ok = system->scenario->assets[i].is_table ? read_signals(system, i, rank, error)
                                                  : read_fmu(system, i, error);
    }
    return ok;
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

// A column with a bad cell has already been refused if it is used, so these are all unused.
static void warn_of_bad_columns(cosim_system *system)
{
    for (int i = 0; i < system->asset_count; i++) {
        const csv_input *signals = system->assets[i].signals;
        for (int k = 0; signals && k < signals->table.column_count; k++)
            if (signals->table.columns[k].fault)
                system_warn(system, "%s (the column isn't used)", signals->table.columns[k].fault);
    }
}

bool system_resolve(MPI_Comm comm, const cosim_scenario *scenario, cosim_warner *warn,
                    cosim_system *system, halolife_error *error)
{
    *system = (cosim_system){scenario, warn, .asset_count = scenario->asset_count};
    int ranks;
    MPI_Comm_size(comm, &ranks);
    const bool read = pool_fill(&system->pool, system->assets, system->asset_count, error) &&
                      pool_fill(&system->pool, system->fmus, system->asset_count, error) &&
                      place_assets(system, ranks, error) &&
                      read_files(system, ranks_own(comm), error);
    if (!error_agree(comm, read, error) || !agree_on_fmus(comm, system, error)) return false;
    const bool ok = timing_resolve(system, error) && starts_resolve(system, error) &&
                    connections_resolve(system, error) && recorded_resolve(system, error);
    if (ok) warn_of_bad_columns(system);
    if (system->warnings > SYSTEM_MOST_WARNINGS)
        warn("warning: %d more warnings are left out", system->warnings - SYSTEM_MOST_WARNINGS);
    return error_agree(comm, ok || scenario_prefix_error(scenario, error), error);
}

void system_free(cosim_system *system)
{
    for (int i = 0; system->fmus && i < system->asset_count; i++)
        if (system->assets[i].signals) table_free(&system->assets[i].signals->table);
    for (int i = 0; i < system->fmu_count; i++) archive_free(&system->fmus[i]);
    pool_free(&system->pool);
}
