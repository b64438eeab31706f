// Keeps standard output for our results, and FMUs in this process from spoiling them.
#pragma once

#include "base/error.h"

typedef struct {
    int directory, results; // the working directory and standard output, or -1
} process_guard;

// Before any is loaded. From then on, standard output leads to standard error, since an FMU may
// print as late as at exit. With `in_process`, a call of exit before guard_end is a failure.
process_guard guard_begin(bool in_process);
void guard_end(const process_guard *guard);

// Goes back to the directory that the user's paths start from.
bool guard_return(const process_guard *guard, halolife_error *error);

// Around printing our own results.
void guard_open_results(const process_guard *guard);
bool guard_close_results(halolife_error *error);
