#include "life/halo.h"

#include "base/mpi/wait.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static bool is_remote(const halo_link *link)
{
    return link->rank != MPI_PROC_NULL;
}

static bool allocate(strip_edge *box, int64_t bytes)
{
    *box = (strip_edge){malloc(bytes), .room = bytes};
    return box->bytes;
}

bool halo_init(strip_halos *halos, int64_t depth)
{
    for (int side = TOP; side <= BOTTOM; side++) {
        halo_link *link = &halos->side[side];
        halos->receives[side] = halos->sends[0][side] = halos->sends[1][side] = MPI_REQUEST_NULL;
        if (!link->local && !is_remote(link)) continue;
        assert(link->row_bytes % sizeof(uint64_t) == 0);
        link->box_bytes = max64(depth * link->row_bytes, link->brief_bytes);
        if (!allocate(&halos->outgoing[0][side], link->box_bytes) ||
            !allocate(&halos->outgoing[1][side], link->box_bytes) ||
            (is_remote(link) && !allocate(&link->inbox, link->box_bytes)))
            return false;
    }
    return true;
}

enum { BOXES = 6 };

static const strip_edge *nth_box(const strip_halos *halos, int n)
{
    return n < 4 ? &halos->outgoing[n / 2][n % 2] : &halos->side[n % 2].inbox;
}

void halo_touch(strip_halos *halos)
{
    for (int n = 0; n < BOXES; n++) {
        const strip_edge *box = nth_box(halos, n);
        if (box->bytes) memset(box->bytes, 0, box->room);
    }
}

void halo_free(strip_halos *halos)
{
    for (int n = 0; n < BOXES; n++) free(nth_box(halos, n)->bytes);
}

static int words_of_box(const halo_link *link)
{
    return (int)(link->box_bytes / (int64_t)sizeof(uint64_t));
}

static int words_of_rows(const halo_link *link, int64_t rows)
{
    return (int)(rows * link->row_bytes / (int64_t)sizeof(uint64_t));
}

// Its size alone tells a brief from rows, so one that is as large as those gets another word.
static int words_to_send(const halo_link *link, const strip_edge *edge, int64_t depth)
{
    if (!edge->brief_words) return words_of_rows(link, edge->rows);
    return (int)min64(words_of_box(link),
                      edge->brief_words + (edge->brief_words == words_of_rows(link, depth)));
}

void halo_send(strip_halos *halos, int64_t depth, void *const places[2])
{
    halos->depth = depth;
    for (int side = TOP; side <= BOTTOM; side++) {
        halo_link *link = &halos->side[side];
        if (link->local) event_raise(&link->posted, halos->exchanges + 1);
        if (!is_remote(link)) continue;
        const strip_edge *edge = &halo_outgoing(halos)[side];
        MPI_Request *send = &halos->sends[halos->exchanges % 2][side];
        assert(*send == MPI_REQUEST_NULL && edge->rows <= depth);
        halos->incoming[side].bytes = places[side] ? places[side] : link->inbox.bytes;
        const int room = places[side] ? words_of_rows(link, depth) : words_of_box(link);
        // The tag is the sender's side: on a torus of two ranks, both halos come from the same one.
        wait_lock_mpi();
        MPI_Irecv(halos->incoming[side].bytes, room, MPI_UINT64_T, link->rank, !side, halos->comm,
                  &halos->receives[side]);
        MPI_Isend(edge->bytes, words_to_send(link, edge, depth), MPI_UINT64_T, link->rank, side,
                  halos->comm, send);
        wait_unlock_mpi();
    }
}

static void note_arrival(strip_halos *halos, int side, int words)
{
    const bool rows = words == words_of_rows(&halos->side[side], halos->depth);
    halos->incoming[side].rows = rows ? halos->depth : 0;
    halos->incoming[side].brief_words = rows ? 0 : words;
}

void halo_poll(void *context)
{
    strip_halos *halos = context;
    if (!wait_try_lock_mpi()) return; // the thread that has it moves all messages along
    int arrived = true;
    MPI_Status statuses[2];
    for (int side = TOP; arrived && side <= BOTTOM; side++) {
        if (halos->receives[side] == MPI_REQUEST_NULL) continue;
        MPI_Test(&halos->receives[side], &arrived, statuses);
        if (!arrived) break;
        int words;
        MPI_Get_count(statuses, MPI_UINT64_T, &words);
        note_arrival(halos, side, words);
    }
    if (arrived) MPI_Testall(2, halos->sends[halos->exchanges % 2], &arrived, statuses);
    wait_unlock_mpi();
    wait_poll_watchdog();
}

static void finish_sends(const strip_halos *halos, MPI_Request sends[2])
{
    for (int side = TOP; side <= BOTTOM; side++)
        if (sends[side] != MPI_REQUEST_NULL) wait_for_request(&sends[side], halos->oversubscribed);
}

// Where edges are always briefs, a full message means that another piece of the brief follows.
static bool has_piece(const halo_link *link, const strip_edge *edge, int64_t piece)
{
    return is_remote(link) && link->row_bytes == 0 &&
           edge->brief_words >= piece * words_of_box(link);
}

// A piece that there is no room for is still taken, so that the neighbour can go on.
static void start_piece(strip_halos *halos, int side, int64_t piece, MPI_Request *send)
{
    halo_link *link = &halos->side[side];
    const strip_edge *edge = &halo_outgoing(halos)[side];
    const int64_t first = piece * words_of_box(link);
    const bool comes = has_piece(link, &halos->incoming[side], piece);
    if (comes && !backend_grow_edge(&link->inbox, (piece + 1) * link->box_bytes))
        halos->lost = true;
    wait_lock_mpi();
    if (comes) {
        halos->incoming[side].bytes = link->inbox.bytes;
        MPI_Irecv((uint64_t *)link->inbox.bytes + (halos->lost ? 0 : first), words_of_box(link),
                  MPI_UINT64_T, link->rank, !side, halos->comm, &halos->receives[side]);
    }
    if (has_piece(link, edge, piece))
        MPI_Isend((uint64_t *)edge->bytes + first,
                  (int)min64(words_of_box(link), edge->brief_words - first), MPI_UINT64_T,
                  link->rank, side, halos->comm, send);
    wait_unlock_mpi();
}

static int wait_for_words(strip_halos *halos, int side)
{
    MPI_Status status;
    wait_for_any(&halos->receives[side], 1, &status, halos->oversubscribed);
    int words;
    wait_lock_mpi();
    MPI_Get_count(&status, MPI_UINT64_T, &words);
    wait_unlock_mpi();
    return words;
}

// Both sides go piece by piece together, so that no strip waits for a whole chain of others.
static void exchange_further_pieces(strip_halos *halos)
{
    for (int64_t piece = 1;; piece++) {
        bool any = false;
        MPI_Request sends[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
        for (int side = TOP; side <= BOTTOM; side++)
            if (has_piece(&halos->side[side], &halos->incoming[side], piece) ||
                has_piece(&halos->side[side], &halo_outgoing(halos)[side], piece)) {
                start_piece(halos, side, piece, &sends[side]);
                any = true;
            }
        if (!any) return;
        for (int side = TOP; side <= BOTTOM; side++)
            if (halos->receives[side] != MPI_REQUEST_NULL)
                halos->incoming[side].brief_words += wait_for_words(halos, side);
        finish_sends(halos, sends);
    }
}

void halo_receive(strip_halos *halos)
{
    for (int side = TOP; side <= BOTTOM; side++)
        if (halos->receives[side] != MPI_REQUEST_NULL)
            note_arrival(halos, side, wait_for_words(halos, side));
    exchange_further_pieces(halos);
    if (halos->lost) halos->incoming[TOP] = halos->incoming[BOTTOM] = (strip_edge){0};
    for (int side = TOP; side <= BOTTOM; side++) {
        strip_halos *neighbour = halos->side[side].local;
        if (!neighbour) continue;
        event_await(&neighbour->side[!side].posted, halos->exchanges + 1, halos->oversubscribed);
        halos->incoming[side] = neighbour->outgoing[halos->exchanges % 2][!side];
    }
    halos->exchanges++;
    finish_sends(halos, halos->sends[halos->exchanges % 2]); // which frees the next outboxes
}

void halo_flush(strip_halos *halos)
{
    finish_sends(halos, halos->sends[0]);
    finish_sends(halos, halos->sends[1]);
}
