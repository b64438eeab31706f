// Keeping other runs away from a run's files, from its start to its end.
//
// A run that will write NAME locks the sidecar .NAME.lock. One lock file in their directory covers
// all its frames, and another its trace. An input is locked itself, as its directory may be
// read-only. Where two different locks cover one file, each run takes its own before it tests the
// other's, so they can't both go ahead. Locks end with their process, however it ends.
#pragma once

#include "base/mpi/ranks.h"

typedef enum {
    LOCK_FILE,   // a file to write
    LOCK_INPUT,  // a file that must not change; any number of runs may share this lock
    LOCK_FRAMES, // the frames in a directory
    LOCK_TRACE,  // the trace in a directory
} lock_kind;

typedef struct file_lock file_lock;

// Set the first two fields, and zero the rest.
typedef struct {
    double timeout;                        // seconds to wait for another run to release a lock
    void (*warn)(const char *format, ...); // is called once a wait has lasted a second
    file_lock *first;
    bool out_of_memory;
} lock_set;

// Adds a path, which may be NULL, to the set. It isn't locked yet.
void locks_add(lock_set *locks, lock_kind kind, const char *path);

// Takes the locks that aren't held yet, and removes the partial files that killed runs left.
// Refuses only a path that another run holds. A path in a missing or unwritable directory is left
// for the next call. On a file system without locks, every run gets every lock.
bool locks_try(lock_set *locks, halolife_error *error);

// Collective. Rank 0 repeats locks_try until the timeout.
bool locks_take(MPI_Comm comm, lock_set *locks, halolife_error *error);

// Collective. Also makes the directories of frames and traces, so call it after all other checks.
bool locks_take_with_directories(MPI_Comm comm, lock_set *locks, halolife_error *error);

void locks_release(lock_set *locks);

// Whether a file would be one of the frames, or of the trace, in a directory. Either may be NULL.
bool lock_covers(lock_kind kind, const char *directory, const char *path);
