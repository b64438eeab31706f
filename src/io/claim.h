// Keeping a second run away from what the first goes on writing for as long as it lives.
// The claim on NAME is a lock on .NAME.claim, so it ends with its process, however that ends.
#pragma once

#include "base/error.h"
#include "io/sibling.h"

// Starts zeroed, but for the first.
typedef struct {
    double patience; // seconds to wait for another run to let go
    bool held;
    sibling_lock lock;
} file_claim;

// Collective; rank 0 holds the claim. Refuses only a path that another run has claimed. One that is
// NULL, held already, or in a directory that is missing or closed to us is left as it is.
bool claim_file(MPI_Comm comm, file_claim *claim, const char *path, halolife_error *error);
bool claim_trace(MPI_Comm comm, file_claim *claim, const char *directory, halolife_error *error);

// Makes the directory first, so it is for after the last check and before the first trace file.
bool claim_new_trace(MPI_Comm comm, file_claim *claim, const char *directory,
                     halolife_error *error);

void claim_release(file_claim *claim);
