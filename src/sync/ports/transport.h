// Copies samples from the rings of this rank's outputs into rings on the ranks that read them.
// Each way between two ranks has at most one message in flight, with all that came up meanwhile.
//
// It has no thread. The assets at both ends lend it theirs, which makes it quick, and the clock's
// supervisor keeps calling, which makes it sure.
#pragma once

#include "base/os/pool.h"
#include "sync/ports/ring.h"

typedef struct sync_transport sync_transport;

typedef struct {
    sample_ring *ring;
    int peer;
    bool outward;
} transport_route;

// Two ranks must list the routes between them in the same order. Takes over `comm`, unless it
// returns NULL for lack of memory.
sync_transport *transport_create(MPI_Comm comm, const transport_route *routes, int count, memory_pool *pool, halolife_error *error);
void transport_destroy(sync_transport *transport); // collective; takes NULL

// Between runs, when the rings are emptied.
void transport_rewind(sync_transport *transport);

// For the supervisor, at both ends of a run. After transport_close, nothing is in flight.
void transport_open(sync_transport *transport);
void transport_close(sync_transport *transport);

// Takes in what has arrived, and sends what it can. True if it did either.
bool transport_serve(sync_transport *transport);

// Likewise from any thread at any time, but only if no other is at MPI.
void transport_try(sync_transport *transport);

// Returns once the rings' present samples have all been copied out of them.
void transport_flush(sync_transport *transport);
