// Edges on their way to a strip's two neighbours: through memory to a thread of the same rank, and
// by non-blocking messages to another rank. What their bytes mean is for the back ends to know.
#pragma once

#include "life/backend.h"
#include "sync/event.h"

#include <mpi.h>

typedef struct strip_halos strip_halos;

// One side of a strip.
typedef struct {
    _Alignas(CACHE_LINES) sync_event posted; // exchanges whose edge is in the outbox
    strip_halos *local;                      // the neighbour, if it is in this rank
    int rank;                                // otherwise its rank, or MPI_PROC_NULL
    int64_t row_bytes;                       // a multiple of 8
    int64_t brief_bytes;                     // likewise, as in backend_traits
    // halo_init sets the rest.
    int64_t box_bytes; // of a message, at most
    strip_edge inbox;  // if the neighbour is on another rank
} halo_link;

struct strip_halos {
    halo_link side[2];
    MPI_Comm comm;
    bool oversubscribed;
    // halo_init sets the rest.
    // The outboxes are used in turn. A neighbour has read the older by the time its next edge
    // comes.
    strip_edge outgoing[2][2], incoming[2];
    MPI_Request receives[2], sends[2][2];
    int64_t exchanges; // finished so far
    int64_t depth;     // of the one under way
    bool lost;         // a halo, for want of memory
};

static inline bool halo_is_remote(const strip_halos *halos)
{
    return halos->side[TOP].rank != MPI_PROC_NULL || halos->side[BOTTOM].rank != MPI_PROC_NULL;
}

// The buffers of a strip with two neighbours, at most; or at first, where they grow.
static inline int64_t halo_buffer_bytes(int64_t depth, const backend_traits *traits)
{
    return 6 * max64(depth * traits->edge_row_bytes, traits->brief_bytes);
}

// A message counts its words in an int, which allows 16 GB. No form has over a word for 32 cells.
static inline int64_t halo_most_depth(int64_t cols)
{
    return INT32_MAX / divide_up(cols, 32) - 1;
}

// For edges of up to `depth` rows. False if memory runs out; halo_free is due either way, and also
// takes halos that are all zero.
bool halo_init(strip_halos *halos, int64_t depth);
void halo_free(strip_halos *halos);
void halo_touch(strip_halos *halos); // faults its buffers' pages in

// Where the next edges go, at the TOP and the BOTTOM.
static inline strip_edge *halo_outgoing(strip_halos *halos)
{
    return halos->outgoing[halos->exchanges % 2];
}

// Sends those, and asks for the neighbours', of up to `depth` rows. Doesn't wait. One from another
// rank arrives at its side's place, or in the inbox if that is NULL.
void halo_send(strip_halos *halos, int64_t depth, void *const places[2]);

// Lets MPI move the messages along; most libraries do so only inside a call. Takes the halos.
void halo_poll(void *context);

// Waits for the neighbours' edges, which stay in `incoming` until the next halo_send.
void halo_receive(strip_halos *halos);

// Waits until all that was sent has left.
void halo_flush(strip_halos *halos);
