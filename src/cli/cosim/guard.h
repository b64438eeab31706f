// Protects standard output, the working directory and the exit status from FMUs in this process.
#pragma once

#include "base/error.h"

typedef struct {
    int directory, results; // the working directory and standard output, or -1
} process_guard;

// Call it before any FMU is loaded. Standard output then leads to standard error for good, as an
// FMU may print even at exit. With `in_process`, a call of exit before guard_end is a failure.
process_guard guard_begin(bool in_process);
void guard_end(const process_guard *guard);

// An FMU may call chdir. This returns to the directory that the user's paths are relative to.
bool guard_return(const process_guard *guard, halolife_error *error);

// Between these two calls, standard output is the real one again, for our own results.
void guard_open_results(const process_guard *guard);
bool guard_close_results(halolife_error *error);
