// A private directory under TMPDIR that goes away however this process ends: an FMU may crash it.
#pragma once

#include "base/error.h"

#include <limits.h>
#include <sys/types.h>

// Starts zeroed.
typedef struct {
    char path[PATH_MAX]; // absolute
    pid_t janitor;
    int lifeline;
} scratch_directory;

bool scratch_make(scratch_directory *scratch, halolife_error *error);

// Returns when it is gone. Takes one that was never made.
void scratch_remove(scratch_directory *scratch);
