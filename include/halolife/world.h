// For bindings to other languages, which can't name an MPI_Comm: its type differs between MPIs.
// A C program has no need of this header.
#ifndef HALOLIFE_WORLD_H
#define HALOLIFE_WORLD_H

#include <halolife/sync.h>

#ifdef __cplusplus
extern "C" {
#endif

// Gives this process's place in MPI_COMM_WORLD. If MPI hasn't been started, starts it with
// MPI_THREAD_SERIALIZED and returns true: halolife_world_leave is then yours to call.
bool halolife_world_join(int *rank, int *ranks);

// Collective, from the thread that joined. Ends MPI, unless that has been done.
void halolife_world_leave(void);

// halolife_sync_create on MPI_COMM_WORLD.
halolife_sync *halolife_world_create_sync(const halolife_sync_config *config,
                                          const halolife_sync_asset *assets, int count,
                                          halolife_error *error);

#ifdef __cplusplus
}
#endif

#endif
