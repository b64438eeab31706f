// For bindings to other languages, which can't name an MPI_Comm: its type differs between MPIs.
// A C program has no need of this header.
#ifndef HALOLIFE_WORLD_H
#define HALOLIFE_WORLD_H

#include <halolife/sync.h>

#ifdef __cplusplus
extern "C" {
#endif

// Gives this process's place in MPI_COMM_WORLD. If MPI hasn't been started, starts it with
// MPI_THREAD_SERIALIZED and returns true. MPI then ends when the process exits, so don't unload the
// library. A rank that exits with a failure doesn't wait for the others: the launcher ends them.
bool halolife_world_join(int *rank, int *ranks);

// Collective, from the thread that joined. Ends MPI now, unless that has been done.
void halolife_world_leave(void);

// halolife_sync_create on MPI_COMM_WORLD.
halolife_sync *halolife_world_create_sync(const halolife_sync_config *config,
                                          const halolife_sync_asset *assets, int count,
                                          halolife_error *error);

#ifdef __cplusplus
}
#endif

#endif
