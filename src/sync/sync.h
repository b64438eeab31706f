// What the program needs of a time sync beyond the public interface.
#pragma once

#include "sync/clock.h"

// As halolife_sync_create, but all times are in units of which a microsecond has that many.
halolife_sync *sync_create(MPI_Comm comm, const halolife_sync_config *config, int64_t units_per_us,
                           const halolife_sync_asset *assets, int count, halolife_error *error);

sync_clock *sync_own_clock(const halolife_sync *sync);

// Collective. Checks and makes the ports, as the first start would, for runs that end by `horizon`.
bool sync_wire(halolife_sync *sync, int64_t horizon, halolife_error *error);

// Collective, between runs. Calls `task` on the thread of each of this rank's assets, under the
// stall timeout, and returns while they are at it. If that succeeds, sync_end_task must follow,
// which waits for them. The next start is then from time 0, as after a reset.
bool sync_begin_task(halolife_sync *sync, void (*task)(void *context), halolife_error *error);
bool sync_end_task(halolife_sync *sync, halolife_error *error);

// Whether halolife_sync_wait or sync_end_task would find the run over. Waits up to that many
// seconds for it.
bool sync_is_over(halolife_sync *sync, double patience);
