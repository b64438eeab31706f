// Copies samples from the rings of this rank's outputs into rings on the ranks that read them.
// Each way between two ranks has at most one message in flight, with all that came up meanwhile.
//
// It has no thread. The assets at both ends lend it theirs, which makes it quick, and the clock's
// supervisor keeps calling, which makes it sure.
#pragma once

#include "sync/ports/ring.h"

#include <mpi.h>

typedef struct sync_courier sync_courier;

typedef struct {
    sample_ring *ring;
    int peer;
    bool outward;
} courier_route;

// Two ranks must list the routes between them in the same order. Takes over `comm`, unless it
// returns NULL for lack of memory.
sync_courier *courier_create(MPI_Comm comm, const courier_route *routes, int count);
void courier_destroy(sync_courier *courier); // collective; takes NULL

// Between runs, when the rings are emptied.
void courier_rewind(sync_courier *courier);

// For the supervisor, at both ends of a run. After courier_close, nothing is in flight.
void courier_open(sync_courier *courier);
void courier_close(sync_courier *courier);

// Takes in what has arrived, and sends what it can. True if it did either.
bool courier_serve(sync_courier *courier);

// Likewise from any thread at any time, but only if no other is at MPI.
void courier_try(sync_courier *courier);

// Returns once the rings' present samples have all been copied out of them.
void courier_flush(sync_courier *courier);
