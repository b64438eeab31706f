// What the program needs of a time sync beyond the public interface.
#pragma once

#include "sync/clock.h"

#include <halolife/sync.h>

sync_clock *sync_own_clock(const halolife_sync *sync);

// Collective. Checks and makes the ports, as the first start would, for runs that end by `horizon`.
bool sync_wire(halolife_sync *sync, int64_t horizon, halolife_error *error);

// Collective, between runs. Calls `errand` on the threads of this rank's `chosen` assets, or of all
// for NULL, under the stall timeout. The next start is then from time 0, as after a reset.
bool sync_run_errand(halolife_sync *sync, void (*errand)(void *context), const bool *chosen,
                     halolife_error *error);

// Whether halolife_sync_wait would find the run over. Waits up to that many seconds for it.
bool sync_is_over(halolife_sync *sync, double patience);
