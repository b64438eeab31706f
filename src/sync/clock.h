// The core clock: keeps the assets of a whole job within a maximum delay of one another.
// It owns no threads. Each asset's own thread waits for leave to step, steps, and publishes.
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef struct sync_clock sync_clock;

typedef struct {
    MPI_Comm comm;
    int assets;      // of this rank; may be 0
    int first_asset; // the job-wide number of this rank's first, for traces and messages
    int64_t core_step, max_delay;
    bool crowded;      // threads outnumber CPUs, so waiters sleep at once
    const char *trace; // a directory for one CSV file per asset, or NULL
} clock_config;

// Collective. NULL on all ranks if it fails.
sync_clock *clock_create(const clock_config *config, halolife_error *error);
void clock_destroy(sync_clock *clock); // collective; takes NULL

// Collective, with no asset running. Puts every asset at `start`. Traces go on where they were.
void clock_begin(sync_clock *clock, int64_t start);

// Blocks until the asset may step to `time`. False if the run was stopped instead.
bool clock_wait(sync_clock *clock, int asset, int64_t time);

// The asset has reached `time`.
void clock_publish(sync_clock *clock, int asset, int64_t time);

// The asset takes no more steps, and no longer holds the clock.
void clock_leave(sync_clock *clock, int asset);

// Collective, after this rank's assets have left. Serves the other ranks until theirs have too.
// Fails if a trace could not be written whole.
bool clock_end(sync_clock *clock, halolife_error *error);
