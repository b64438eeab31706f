// Edge rows on their way to a strip's two neighbours: through memory to a thread of the same rank,
// and by non-blocking messages to another rank.
#pragma once

#include "life/sweep.h"
#include "sync/event.h"

#include <mpi.h>

typedef struct halo_link halo_link;

// One side of a strip.
struct halo_link {
    _Alignas(128) sync_event posted; // exchanges whose rows are in the outbox
    halo_link *local;                // the neighbour's facing side, if it is in this rank
    int rank;                        // otherwise the neighbour's rank, or MPI_PROC_NULL
    // Used in turn. The neighbour has read the older one by the time its own next rows arrive.
    uint64_t *outbox[2];
    uint64_t *inbox;
};

typedef struct {
    halo_link side[2];
    MPI_Comm comm;
    MPI_Datatype row; // of the board, as it lies in memory
    MPI_Request receives[2], sends[2][2];
    int64_t exchanges; // finished so far
    bool crowded;
} strip_halos;

static inline bool halo_has_neighbour(const halo_link *link)
{
    return link->local || link->rank != MPI_PROC_NULL;
}

static inline bool halo_is_remote(const strip_halos *halos)
{
    return halos->side[TOP].rank != MPI_PROC_NULL || halos->side[BOTTOM].rank != MPI_PROC_NULL;
}

// Rows of buffer for a strip with two neighbours, at most.
static inline int64_t halo_buffer_rows(int64_t depth)
{
    return 6 * depth;
}

// Once the sides' neighbours are set. False if memory runs out; halo_free is due either way.
bool halo_init(strip_halos *halos, const life_strip *strip);
void halo_free(strip_halos *halos);
void halo_touch(strip_halos *halos, const life_strip *strip); // faults its buffers' pages in

// Sends the strip's first and last `depth` rows, and asks for the neighbours'. Doesn't wait for
// them.
void halo_send(strip_halos *halos, const life_strip *strip, int64_t depth);

// Lets MPI move the messages along; most libraries do so only inside a call.
void halo_poll(void *halos);

// Waits for the neighbours' rows, which stay valid until the next halo_send.
void halo_receive(strip_halos *halos, const uint64_t *rows[2]);

// Waits until all that was sent has left.
void halo_flush(strip_halos *halos);
