// Keeps FMUs, which share our process, from spoiling its results.
#pragma once

#include "base/error.h"

typedef struct {
    int directory, results; // the working directory and standard output, or -1
} process_guard;

// Before any is loaded. From then on, standard output leads to standard error, since an FMU may
// print as late as at exit. And until guard_end, a call of exit is a failure.
process_guard guard_begin(void);
void guard_end(const process_guard *guard);

// Goes back to the directory that the user's paths start from.
bool guard_return(const process_guard *guard, halolife_error *error);

// Around printing our own results.
void guard_open_results(const process_guard *guard);
bool guard_close_results(halolife_error *error);
