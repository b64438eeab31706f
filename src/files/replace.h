// Replacing a file so that a crash or a full disk leaves either the old one or the new one, whole.
//
// NAME is written as .NAME.TOKEN.partial beside it. The token is new each time, since a node's
// cached view of a reused name could still lead to the previous file. The writer holds a lock on
// NAME (lock.h). The next run to take that lock removes the partial file of a killed run.
#pragma once

#include "base/mpi/ranks.h"
#include "base/os/directory.h"

typedef struct {
    const char *path;         // as the user gave it
    char target[PATH_MAX];    // where its symbolic links lead
    char temporary[PATH_MAX]; // the new file
    int fd;
} replacement;

// Starts an empty new file, open for writing as `fd`. On success, replace_end must follow.
bool replace_begin(replacement *file, const char *path, halolife_error *error);

// If `ok`, syncs the new file and puts it in place; otherwise drops it and leaves `error` alone.
bool replace_end(replacement *file, bool ok, halolife_error *error);

// Collective. The same for one new file that all ranks have open; rank 0 begins and ends it.
// Each of the others syncs what it wrote before it says `ok`.
bool replace_begin_shared(MPI_Comm comm, replacement *file, const char *path,
                          halolife_error *error);
bool replace_end_shared(MPI_Comm comm, replacement *file, bool ok, halolife_error *error);

// Collective. Refuses a path that the ranks could not replace together. Leaves no file behind.
bool replace_check(MPI_Comm comm, const char *path, check_means means, halolife_error *error);
