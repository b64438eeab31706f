// --timeline, for every command that has it: the lanes of the job, from the check to the file.
#pragma once

#include "base/mpi/skew.h"
#include "base/os/directory.h"
#include "base/os/pool.h"
#include "cli/command.h"
#include "timeline/lane.h"

#define TIMELINE_HELP "What each thread did when, for ui.perfetto.dev"

// Zeroed, it records nothing.
typedef struct {
    const cli_job *job;
    const char *path;
    lane_set set;
    wall_skew skew; // when it began
    double origin;  // rank 0's time then
    memory_pool pool;
} job_timeline;

// All but the last are collective, and do nothing if the path is NULL.

// Refuses a name without .json, and a path that can't be written, unless it lies in the trace's
// directory and that is yet to be made. Changes no file. Locking the path is left to the command.
bool timeline_check(const cli_job *job, const char *path, const char *trace, check_means means,
                    halolife_error *error);

// Makes this rank's lanes, which the caller then names. Changes no file.
bool timeline_begin(job_timeline *timeline, const cli_job *job, const char *path, int lanes,
                    halolife_error *error);

// Replaces the file. No thread may be adding to a lane.
bool timeline_write(job_timeline *timeline, const char *command, halolife_error *error);

void timeline_free(job_timeline *timeline);
