// What the program needs of a time sync beyond the public interface.
#pragma once

#include "sync/clock.h"

// As halolife_sync_create, but with all times in units of 1 / units_per_us microseconds.
halolife_sync *sync_create(MPI_Comm comm, const halolife_sync_config *config, int64_t units_per_us,
                           const halolife_sync_asset *assets, int count, halolife_error *error);

sync_clock *sync_own_clock(const halolife_sync *sync);

// Collective. Checks and makes the ports, as the first start would, for runs that end by `horizon`.
bool sync_wire(halolife_sync *sync, int64_t horizon, halolife_error *error);

// Collective, between runs. Starts `task` on the thread of each of this rank's assets, under the
// stall timeout. If that succeeds, sync_end_task must follow, which waits for the tasks. The next
// start is then from time 0, as after a reset.
bool sync_begin_task(halolife_sync *sync, void (*task)(void *context), halolife_error *error);
bool sync_end_task(halolife_sync *sync, halolife_error *error);

// The same on all ranks. The threads of the assets may then still be running.
bool sync_has_stalled(const halolife_sync *sync);

// Whether the run or task has ended. Waits up to `timeout` seconds for that.
bool sync_is_over(halolife_sync *sync, double timeout);
