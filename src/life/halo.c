#include "life/halo.h"

#include "base/wait.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static bool is_remote(const halo_link *link)
{
    return link->rank != MPI_PROC_NULL;
}

static size_t link_bytes(const halo_link *link)
{
    return (is_remote(link) ? 3 : 2) * link->box_bytes;
}

bool halo_init(strip_halos *halos, int64_t depth)
{
    for (int side = TOP; side <= BOTTOM; side++) {
        halo_link *link = &halos->side[side];
        halos->receives[side] = halos->sends[0][side] = halos->sends[1][side] = MPI_REQUEST_NULL;
        if (!link->local && !is_remote(link)) continue;
        assert(link->row_bytes % sizeof(uint64_t) == 0);
        link->box_bytes = max64(depth * link->row_bytes, link->brief_bytes);
        link->boxes = malloc(link_bytes(link));
        if (!link->boxes) return false;
        halos->outgoing[0][side].bytes = link->boxes;
        halos->outgoing[1][side].bytes = link->boxes + link->box_bytes;
    }
    return true;
}

void halo_touch(strip_halos *halos)
{
    for (halo_link *link = halos->side; link < halos->side + 2; link++)
        if (link->boxes) memset(link->boxes, 0, link_bytes(link));
}

void halo_free(strip_halos *halos)
{
    for (halo_link *link = halos->side; link < halos->side + 2; link++) free(link->boxes);
}

static int words_of_rows(const halo_link *link, int64_t rows)
{
    return (int)(rows * link->row_bytes / (int64_t)sizeof(uint64_t));
}

// Its size alone tells a brief from rows, so one that is as large as those gets another word.
static int words_to_send(const halo_link *link, const strip_edge *edge, int64_t depth)
{
    if (!edge->brief_words) return words_of_rows(link, edge->rows);
    return (int)edge->brief_words + (edge->brief_words == words_of_rows(link, depth));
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
        halos->incoming[side].bytes =
            places[side] ? places[side] : link->boxes + 2 * link->box_bytes;
        const int room =
            places[side] ? words_of_rows(link, depth) : (int)(link->box_bytes / sizeof(uint64_t));
        // The tag is the sender's side: on a torus of two ranks, both halos come from the same one.
        wait_take_turn();
        MPI_Irecv(halos->incoming[side].bytes, room, MPI_UINT64_T, link->rank, !side, halos->comm,
                  &halos->receives[side]);
        MPI_Isend(edge->bytes, words_to_send(link, edge, depth), MPI_UINT64_T, link->rank, side,
                  halos->comm, send);
        wait_end_turn();
    }
}

// Within a turn.
static void note_arrival(strip_halos *halos, int side, MPI_Status *status)
{
    int words;
    MPI_Get_count(status, MPI_UINT64_T, &words);
    const bool rows = words == words_of_rows(&halos->side[side], halos->depth);
    halos->incoming[side].rows = rows ? halos->depth : 0;
    halos->incoming[side].brief_words = rows ? 0 : words;
}

void halo_poll(void *context)
{
    strip_halos *halos = context;
    if (!wait_try_turn()) return; // the thread that has it moves all messages along
    int arrived = true;
    MPI_Status statuses[2];
    for (int side = TOP; arrived && side <= BOTTOM; side++) {
        if (halos->receives[side] == MPI_REQUEST_NULL) continue;
        MPI_Test(&halos->receives[side], &arrived, statuses);
        if (arrived) note_arrival(halos, side, statuses);
    }
    if (arrived) MPI_Testall(2, halos->sends[halos->exchanges % 2], &arrived, statuses);
    wait_end_turn();
    wait_attend();
}

static void finish_sends(const strip_halos *halos, MPI_Request sends[2])
{
    for (int side = TOP; side <= BOTTOM; side++)
        if (sends[side] != MPI_REQUEST_NULL) wait_for_request(&sends[side], halos->crowded);
}

void halo_receive(strip_halos *halos)
{
    for (int side = TOP; side <= BOTTOM; side++) {
        if (halos->receives[side] == MPI_REQUEST_NULL) continue;
        MPI_Status status;
        wait_for_any(&halos->receives[side], 1, &status, halos->crowded);
        wait_take_turn();
        note_arrival(halos, side, &status);
        wait_end_turn();
    }
    for (int side = TOP; side <= BOTTOM; side++) {
        strip_halos *neighbour = halos->side[side].local;
        if (!neighbour) continue;
        event_await(&neighbour->side[!side].posted, halos->exchanges + 1, halos->crowded);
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
