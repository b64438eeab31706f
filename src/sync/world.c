#include <halolife/world.h>

#include <stdlib.h>

// MPI_Finalize waits for the other ranks, so a rank that exits with an error skips it.
static void leave_at_exit(int status, void *alone)
{
    if (status == 0 || alone) halolife_world_leave();
}

bool halolife_world_join(int *rank, int *ranks)
{
    int started, level;
    MPI_Initialized(&started);
    if (!started) MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, rank);
    MPI_Comm_size(MPI_COMM_WORLD, ranks);
    static char alone;
    if (!started) on_exit(leave_at_exit, *ranks == 1 ? &alone : NULL);
    return !started;
}

void halolife_world_leave(void)
{
    int ended;
    MPI_Finalized(&ended);
    if (!ended) MPI_Finalize();
}

halolife_sync *halolife_world_create_sync(const halolife_sync_config *config,
                                          const halolife_sync_asset *assets, int count,
                                          halolife_error *error)
{
    return halolife_sync_create(MPI_COMM_WORLD, config, assets, count, error);
}
