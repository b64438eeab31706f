// The transport copies samples from the rings of this rank's outputs into rings on the ranks that
// read them. Each direction between two ranks has at most one message in flight, and the next
// message carries all samples added meanwhile.
//
// The transport has no thread. Assets call it as they write or wait, which keeps latency low. The
// clock's supervisor calls it all through a run, which guarantees progress.
#pragma once

#include "base/mpi/ranks.h"
#include "base/os/pool.h"
#include "sync/ports/ring.h"

typedef struct sync_transport sync_transport;

typedef struct {
    sample_ring *ring;
    int peer;
    bool outward;
} transport_route;

// Collective; NULL on all ranks if it fails. Two ranks must list the routes between them in the
// same order. The transport's memory comes from the pool.
sync_transport *transport_create(MPI_Comm comm, const transport_route *routes, int count,
                                 memory_pool *pool, halolife_error *error);
void transport_destroy(sync_transport *transport); // collective; takes NULL

// Call it between runs, when the rings are emptied.
void transport_rewind(sync_transport *transport);

// For the supervisor, at both ends of a run. After transport_close, nothing is in flight.
void transport_open(sync_transport *transport);
void transport_close(sync_transport *transport);

// Takes in what has arrived, and sends what it can. True if it did either.
bool transport_serve(sync_transport *transport);

// The same from any thread at any time, but does nothing if another thread has the MPI lock.
void transport_try(sync_transport *transport);

// Returns once the rings' present samples have all been copied out of them.
void transport_flush(sync_transport *transport);
