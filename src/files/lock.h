// Keeping other runs away from a run's files, from its start to its end.
//
// A run that will write NAME locks .NAME.lock beside it. One lock in their directory stands for all
// its frames, and one for all files of its trace. An input is locked itself, as its directory may
// not be ours to write in. Where two different locks cover one file, each run takes its own before
// it tests the other's, so they can't both go ahead. Locks end with their process, however it ends.
#pragma once

#include "base/error.h"

typedef enum {
    CLAIM_FILE,   // to write
    CLAIM_INPUT,  // that must stay as it is; any number of runs may have it
    CLAIM_FRAMES, // a directory's
    CLAIM_TRACE,
} claim_kind;

typedef struct file_claim file_claim;

// Starts zeroed, but for the first two.
typedef struct {
    double patience;                       // seconds to wait for another run to let go
    void (*warn)(const char *format, ...); // is told of a wait of more than a second
    file_claim *first;
    bool out_of_memory;
} claim_set;

// Only notes the path, which may be NULL.
void claims_add(claim_set *claims, claim_kind kind, const char *path);

// Takes the claims that aren't held yet, and removes what killed runs left of those files. Refuses
// only a path that another run holds. One in a directory that is missing or closed to us is left
// for the next call. On a file system without locks, every run gets every claim.
bool claims_try(claim_set *claims, halolife_error *error);

// Collective. The same on rank 0, with patience.
bool claims_take(MPI_Comm comm, claim_set *claims, halolife_error *error);

// Collective. Also makes the directories of frames and traces, so it comes after the last check.
bool claims_take_with_directories(MPI_Comm comm, claim_set *claims, halolife_error *error);

void claims_release(claim_set *claims);

// Whether a file would be one of the frames, or of the trace, in a directory. Either may be NULL.
bool claim_covers(claim_kind kind, const char *directory, const char *path);
