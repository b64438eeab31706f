// A job's lanes as a file in the Trace Event format. docs/guides/timeline.md describes it.
#pragma once

#include "base/mpi/skew.h"
#include "cli/command.h"
#include "timeline/lane.h"

typedef struct {
    const cli_job *job;
    const char *command;
    lane_set set;          // flushed
    double origin;         // the file's time 0, on rank 0's clock
    wall_skew first, last; // from before the lanes began, and after they ended
} rank_events;

// Collective.
bool events_write(const rank_events *events, const char *path, halolife_error *error);
