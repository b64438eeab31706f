// The master's loop, on the main thread: it records while the instances step, and decides the end.
#pragma once

#include "cosim/recorder.h"

// Called now and then with the time that the job has reached. Returns a signal that asks the run to
// stop, or 0.
typedef int master_callback(void *context, int64_t reached);

typedef struct {
    int64_t end;    // the time through which the result is complete
    int signal;     // that stopped the run at `end`, or 0
    int ended_by;   // the asset that asked to end there, or -1
    int64_t steps;  // of FMUs
    double seconds; // until the last row was written
    halolife_sync_stats clock;
} cosim_outcome;

// Collective, after initialise_all. The recorder may be NULL. A stop by a signal returns true.
bool master_run(cosim_instances *local, cosim_recorder *recorder, master_callback *on_poll,
                void *context, cosim_outcome *outcome, halolife_error *error);
