// Waiting for MPI, from any thread, with no more than MPI_THREAD_SERIALIZED.
//
// Threads take turns at MPI, and a wait is a series of short turns, so no thread keeps another out.
// A watcher can look in on each. Both belong to the process, as MPI's thread level does.
#pragma once

#include <mpi.h>
#include <stdbool.h>

#ifndef HALOLIFE_SIMULATED
#define HALOLIFE_SIMULATED 0 // 1 in the module for SimGrid
#endif

// Around MPI calls that don't block, wherever another thread may be calling MPI too.
void wait_lock_mpi(void);
void wait_unlock_mpi(void);

// Takes the turn only if that needs no waiting.
bool wait_try_lock_mpi(void);

// Whether the request is complete. `since` is the wall time at which the caller began to wait.
bool wait_test(MPI_Request *request, double since);

// From now on, every wait of the process is as if `oversubscribed`, those of ranks.h included.
void wait_note_crowding(void);

// Spins, unless threads outnumber CPUs or the wait proves very long. Returns which request is
// complete, or MPI_UNDEFINED if all are null.
int wait_for_any(MPI_Request *requests, int count, MPI_Status *status, bool oversubscribed);

static inline void wait_for_request(MPI_Request *request, bool oversubscribed)
{
    wait_for_any(request, 1, MPI_STATUS_IGNORE, oversubscribed);
}

// For a thread that polls and shouldn't spin: how long to nap when nothing has happened since that
// wall time. Naps grow with the quiet, so they add a fraction to a wait of any length.
double wait_nap_length(double quiet_since);
void wait_ease_off(double quiet_since); // takes that nap, or only yields if it is very short

// Waits with such naps, for a thread that must leave the CPU to others.
void wait_gently(MPI_Request *request);

// Called within a turn, so it may use MPI. `since` is as for wait_test.
typedef void wait_watcher(void *context, double since);

// On all ranks of the job at once, while no other thread uses MPI. NULL ends the watch.
void wait_set_watcher(wait_watcher *watcher, void *context);
bool wait_is_watched(void);

// Gives the watcher a look during long work that needs no other rank.
void wait_attend(void);

// Around a write by one of several threads, which the others may outlast in their waits.
void wait_begin_write(void);
void wait_end_write(void);

// The wall time since which such a write is open and none has begun or ended, or INFINITY.
double wait_writing_since(void);

// One round of a spin loop.
static inline void wait_relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}
