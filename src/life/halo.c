#include "life/halo.h"

#include "base/wait.h"

#include <stdlib.h>
#include <string.h>

static size_t box_bytes(const life_strip *strip)
{
    return strip->depth * layout_row_bytes(strip->layout);
}

// Two outboxes, and an inbox if the neighbour is on another rank.
static size_t link_bytes(const halo_link *link, const life_strip *strip)
{
    return (link->local ? 2 : 3) * box_bytes(strip);
}

bool halo_init(strip_halos *halos, const life_strip *strip)
{
    size_t box_words = box_bytes(strip) / sizeof(uint64_t);
    for (int side = TOP; side <= BOTTOM; side++) {
        halo_link *link = &halos->side[side];
        halos->receives[side] = halos->sends[0][side] = halos->sends[1][side] = MPI_REQUEST_NULL;
        if (!halo_has_neighbour(link)) continue;
        link->outbox[0] = malloc(link_bytes(link, strip));
        if (!link->outbox[0]) return false;
        link->outbox[1] = link->outbox[0] + box_words;
        link->inbox = link->outbox[1] + box_words;
    }
    return true;
}

void halo_touch(strip_halos *halos, const life_strip *strip)
{
    for (int side = TOP; side <= BOTTOM; side++) {
        halo_link *link = &halos->side[side];
        if (halo_has_neighbour(link)) memset(link->outbox[0], 0, link_bytes(link, strip));
    }
}

void halo_free(strip_halos *halos)
{
    free(halos->side[TOP].outbox[0]);
    free(halos->side[BOTTOM].outbox[0]);
}

static bool test_both(MPI_Request requests[2])
{
    int done;
    MPI_Status statuses[2];
    MPI_Testall(2, requests, &done, statuses);
    return done;
}

static void wait_for_both(const strip_halos *halos, MPI_Request requests[2])
{
    for (int side = TOP; side <= BOTTOM; side++)
        if (requests[side] != MPI_REQUEST_NULL) wait_for_request(&requests[side], halos->crowded);
}

void halo_send(strip_halos *halos, const life_strip *strip, int64_t depth)
{
    const board_layout *layout = strip->layout;
    const int box = (int)(halos->exchanges % 2);
    wait_for_both(halos, halos->sends[box]);
    for (int side = TOP; side <= BOTTOM; side++) {
        halo_link *link = &halos->side[side];
        if (!halo_has_neighbour(link)) continue;
        int64_t first = side == TOP ? 0 : strip->rows - depth, words = depth * layout->words;
        for (int panel = 0; panel < layout->panel_count; panel++)
            memcpy(link->outbox[box] + panel * words, strip_row(strip, panel, first),
                   words * sizeof(uint64_t));
        if (link->local) {
            event_raise(&link->posted, halos->exchanges + 1);
            continue;
        }
        // The tag is the sender's side: on a torus of two ranks, both halos come from the same one.
        wait_take_turn();
        MPI_Irecv(link->inbox, (int)depth, halos->row, link->rank, !side, halos->comm,
                  &halos->receives[side]);
        MPI_Isend(link->outbox[box], (int)depth, halos->row, link->rank, side, halos->comm,
                  &halos->sends[box][side]);
        wait_end_turn();
    }
}

void halo_poll(void *halos)
{
    strip_halos *own = halos;
    if (!wait_try_turn()) return; // the thread that has it moves all messages along
    if (test_both(own->receives)) test_both(own->sends[own->exchanges % 2]);
    wait_end_turn();
    wait_attend();
}

void halo_receive(strip_halos *halos, const uint64_t *rows[2])
{
    wait_for_both(halos, halos->receives);
    for (int side = TOP; side <= BOTTOM; side++) {
        halo_link *link = &halos->side[side];
        if (link->local) event_await(&link->local->posted, halos->exchanges + 1, halos->crowded);
        rows[side] = link->local ? link->local->outbox[halos->exchanges % 2] : link->inbox;
    }
    halos->exchanges++;
}

void halo_flush(strip_halos *halos)
{
    wait_for_both(halos, halos->sends[0]);
    wait_for_both(halos, halos->sends[1]);
}
