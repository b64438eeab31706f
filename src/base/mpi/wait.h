// Waiting for MPI, from any thread, with no more than MPI_THREAD_SERIALIZED.
//
// A thread holds the MPI lock while it calls MPI. A wait polls, and releases the lock between
// polls, so it never keeps other threads out. Each poll also runs the watchdog, if one is set. The
// lock and the watchdog belong to the process, as MPI's thread level does.
#pragma once

#include "base/os/wall.h"

#include <mpi.h>
#include <stdbool.h>

// Hold the lock around non-blocking MPI calls, wherever another thread may be calling MPI too.
void wait_lock_mpi(void);
bool wait_try_lock_mpi(void); // false if another thread holds the lock or waits for it
void wait_unlock_mpi(void);

// Whether the request is complete. `since` is the wall time at which the caller began to wait.
bool wait_test(MPI_Request *request, double since);

// Makes every later wait of the process yield its CPU, as if `oversubscribed` were passed to it.
void wait_note_oversubscribed(void);

// Spins, but yields if `oversubscribed` and sleeps after a second. Returns which request is
// complete, or MPI_UNDEFINED if all are null.
int wait_for_any(MPI_Request *requests, int count, MPI_Status *status, bool oversubscribed);

static inline void wait_for_request(MPI_Request *request, bool oversubscribed)
{
    if (*request != MPI_REQUEST_NULL) wait_for_any(request, 1, MPI_STATUS_IGNORE, oversubscribed);
}

// Backoff, for a polling thread that must leave the CPU to others. It sleeps for a fraction of the
// time since anything last happened, so it lengthens any wait by no more than that fraction.
double wait_nap_length(double quiet_since);
void wait_back_off(double quiet_since); // sleeps that long, or only yields if that is very short
void wait_with_backoff(MPI_Request *request);

// The watchdog is called with the MPI lock held, so it may use MPI. `since` is as for wait_test.
typedef void wait_watchdog(void *context, double since);

// Call this on all ranks at once, while no other thread uses MPI. NULL removes the watchdog.
void wait_set_watchdog(wait_watchdog *watchdog, void *context);
bool wait_has_watchdog(void);

// Long work without MPI calls this now and then, so that the rank isn't reported as frozen.
void wait_poll_watchdog(void);

// These bracket a thread's write to a file. The watchdog can then report a write that hangs, even
// though the rank's other threads still answer.
void wait_begin_write(void);
void wait_end_write(void);

// When such a write last began or ended, as wall time. INFINITY if none is in progress.
double wait_writing_since(void);
