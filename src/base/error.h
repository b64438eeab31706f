// Raising an error, and making all ranks agree on one.
#pragma once

#include <halolife/error.h>
#include <mpi.h>
#include <stdbool.h>

// Control characters, which a user's text can bring along, become '?': a message is one line.
void error_set(halolife_error *error, halolife_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// For `return error_invalid(error, "...")`: these are false in a way that analysers can see.
#define error_invalid(error, ...) (error_set(error, HALOLIFE_INVALID, __VA_ARGS__), false)
#define error_failed(error, ...) (error_set(error, HALOLIFE_FAILED, __VA_ARGS__), false)

// Refuses a call that comes before MPI has started, which MPI would answer by aborting.
bool error_check_mpi(halolife_error *error);

// Collective. Gives every rank the error of the lowest rank that isn't ok, if there is one.
bool error_share(MPI_Comm comm, bool ok, halolife_error *error);

// Collective. True if all ranks are ok; otherwise all hold the same error and can leave together.
static inline bool error_agree(MPI_Comm comm, bool ok, halolife_error *error)
{
    return error_share(comm, ok, error) && ok;
}
