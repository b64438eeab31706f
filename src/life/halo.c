#include "life/halo.h"

#include "base/mpi/wait.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { HEAD_WORDS = sizeof(strip_edge) / sizeof(uint64_t) };

static const strip_edge dead_edge = {EDGE_DEAD};

static bool is_remote(const halo_link *link)
{
    return link->rank != MPI_PROC_NULL;
}

static edge_box *nth_box(strip_halos *halos, int n)
{
    return n < 4 ? &halos->outgoing[n / 2][n % 2] : &halos->side[n % 2].inbox;
}

bool halo_init(strip_halos *halos)
{
    for (int side = TOP; side <= BOTTOM; side++) {
        halos->receives[side] = halos->sends[0][side] = halos->sends[1][side] = MPI_REQUEST_NULL;
        halos->incoming[side] = &dead_edge;
    }
    halo_reset(halos);
    for (int n = 0; n < EDGE_BOXES; n++) {
        const halo_link *link = &halos->side[n % 2];
        const bool needed = is_remote(link) || (link->local && n < 4);
        if (needed && !edge_make_room(nth_box(halos, n), halos->message_words)) return false;
    }
    return true;
}

void halo_touch(strip_halos *halos)
{
    for (int n = 0; n < EDGE_BOXES; n++) {
        const edge_box *box = nth_box(halos, n);
        if (box->edge) memset(box->edge->words, 0, box->room * sizeof(uint64_t));
    }
}

void halo_free(strip_halos *halos)
{
    for (int n = 0; n < EDGE_BOXES; n++) free(nth_box(halos, n)->edge);
}

void halo_reset(strip_halos *halos)
{
    halo_outgoing(halos)[TOP].wanted = halo_outgoing(halos)[BOTTOM].wanted = halos->first_kind;
}

// With the MPI lock. The tag is the sender's side: on a torus of two ranks, both halos come from
// the same one.

static void start_receive(strip_halos *halos, int side, void *words, int64_t count)
{
    MPI_Irecv(words, (int)count, MPI_UINT64_T, halos->side[side].rank, !side, halos->comm,
              &halos->receives[side]);
}

static void start_send(strip_halos *halos, int side, const void *words, int64_t count,
                       MPI_Request *send)
{
    assert(*send == MPI_REQUEST_NULL);
    MPI_Isend(words, (int)count, MPI_UINT64_T, halos->side[side].rank, side, halos->comm, send);
}

void halo_send(strip_halos *halos)
{
    halos->under_way = true;
    for (int side = TOP; side <= BOTTOM; side++) {
        halo_link *link = &halos->side[side];
        if (link->local) event_raise(&link->posted, halos->exchanges + 1);
        if (!is_remote(link)) continue;
        const strip_edge *edge = halo_outgoing(halos)[side].edge;
        wait_lock_mpi();
        start_receive(halos, side, link->inbox.edge, HEAD_WORDS + halos->message_words);
        start_send(halos, side, edge, HEAD_WORDS + min64(edge->count, halos->message_words),
                   &halos->sends[halos->exchanges % 2][side]);
        wait_unlock_mpi();
    }
}

void halo_poll(strip_halos *halos)
{
    if (!wait_try_lock_mpi()) return; // the thread that has it moves all messages along
    int arrived = true;
    for (int side = TOP; arrived && side <= BOTTOM; side++)
        if (halos->receives[side] != MPI_REQUEST_NULL)
            MPI_Test(&halos->receives[side], &arrived, MPI_STATUS_IGNORE);
    MPI_Status statuses[2];
    if (arrived) MPI_Testall(2, halos->sends[halos->exchanges % 2], &arrived, statuses);
    wait_unlock_mpi();
    wait_poll_watchdog();
}

static void finish(const strip_halos *halos, MPI_Request requests[2])
{
    for (int side = TOP; side <= BOTTOM; side++)
        if (requests[side] != MPI_REQUEST_NULL)
            wait_for_request(&requests[side], halos->oversubscribed);
}

// The rest of edges that are longer than a message. Both sides go piece by piece together, so that
// no strip waits for a whole chain of others. A piece that there is no room for is still received,
// so that the neighbour can go on.
static void exchange_further_pieces(strip_halos *halos)
{
    int64_t coming[2] = {0}, going[2] = {0}, most = 0;
    for (int side = TOP; side <= BOTTOM; side++) {
        halo_link *link = &halos->side[side];
        if (!is_remote(link)) continue;
        coming[side] = link->inbox.edge->count;
        going[side] = halo_outgoing(halos)[side].edge->count;
        most = max64(most, max64(coming[side], going[side]));
        halos->lost |= !edge_make_room(&link->inbox, coming[side]);
    }
    const int64_t piece = halos->message_words;
    for (int64_t first = piece; first < most; first += piece) {
        MPI_Request sends[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
        wait_lock_mpi();
        for (int side = TOP; side <= BOTTOM; side++) {
            if (first < coming[side])
                start_receive(halos, side,
                              halos->side[side].inbox.edge->words + (halos->lost ? 0 : first),
                              min64(piece, coming[side] - first));
            if (first < going[side])
                start_send(halos, side, halo_outgoing(halos)[side].edge->words + first,
                           min64(piece, going[side] - first), &sends[side]);
        }
        wait_unlock_mpi();
        finish(halos, halos->receives);
        finish(halos, sends);
    }
}

void halo_receive(strip_halos *halos)
{
    if (!halos->under_way) return;
    halos->under_way = false;
    finish(halos, halos->receives);
    exchange_further_pieces(halos);
    const int64_t turn = halos->exchanges++ % 2;
    for (int side = TOP; side <= BOTTOM; side++) {
        strip_halos *local = halos->side[side].local;
        if (local) event_await(&local->side[!side].posted, halos->exchanges, halos->oversubscribed);
        const strip_edge *halo =
            local ? local->outgoing[turn][!side].edge : halos->side[side].inbox.edge;
        if (halo) halo_outgoing(halos)[side].wanted = halo->wanted;
        halos->incoming[side] = halo && !halos->lost ? halo : &dead_edge;
    }
    finish(halos, halos->sends[!turn]); // which frees the next outboxes
}

void halo_flush(strip_halos *halos)
{
    finish(halos, halos->sends[0]);
    finish(halos, halos->sends[1]);
}
