// Edges on their way to a strip's two neighbours: through memory to a thread of the same rank, and
// by non-blocking messages to another rank. What their words mean is for the back ends to know.
#pragma once

#include "life/edge.h"
#include "life/partition.h"
#include "sync/event.h"

#include <mpi.h>

typedef struct strip_halos strip_halos;

// One side of a strip.
typedef struct {
    _Alignas(CACHE_LINES) sync_event posted; // exchanges whose edge is in the outbox
    strip_halos *local;                      // the neighbour, if it is in this rank
    int rank;                                // otherwise its rank, or MPI_PROC_NULL
    edge_box inbox;                          // if the neighbour is on another rank
} halo_link;

struct strip_halos {
    halo_link side[2];
    MPI_Comm comm;
    bool oversubscribed;
    int64_t message_words; // at most; a longer edge goes in pieces, and only between like ranks
    int first_kind;        // of edge that every neighbour can read, whatever it has asked for

    // halo_init sets the rest. The outboxes are used in turn: a neighbour has read the older by the
    // time that its next edge comes.
    edge_box outgoing[2][2];
    const strip_edge *incoming[2];
    MPI_Request receives[2], sends[2][2];
    int64_t exchanges; // finished so far
    bool under_way;
    bool lost; // a halo, for lack of memory
};

static inline bool halo_is_remote(const strip_halos *halos)
{
    return halos->side[TOP].rank != MPI_PROC_NULL || halos->side[BOTTOM].rank != MPI_PROC_NULL;
}

// False if memory runs out; halo_free is due either way, and also takes halos that are all zero.
bool halo_init(strip_halos *halos);
void halo_free(strip_halos *halos);
void halo_touch(strip_halos *halos); // faults its buffers' pages in

// Forgets which kinds the neighbours have asked for, as a move may replace their strips.
void halo_reset(strip_halos *halos);

// Where the next edges go, at the TOP and the BOTTOM.
static inline edge_box *halo_outgoing(strip_halos *halos)
{
    return halos->outgoing[halos->exchanges % 2];
}

// Sends those, and asks for the neighbours'. Doesn't wait.
void halo_send(strip_halos *halos);

// Lets MPI move the messages along; most libraries do so only inside a call.
void halo_poll(strip_halos *halos);

// Waits for the neighbours' edges, unless it has done so since halo_send. They stay in `incoming`
// until the next halo_send, and a border's is dead.
void halo_receive(strip_halos *halos);

// Waits until all that was sent has left.
void halo_flush(strip_halos *halos);
