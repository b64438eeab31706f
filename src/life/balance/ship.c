// A rank takes rows in only as fast as it gets rid of others, so it never holds much more than the
// larger of its two bands. That can't deadlock because parcels go in the order of memmove: those
// for a later rank from the bottom up, and then those for an earlier rank from the top down. The
// first that is still to go is then for a rank that has nothing left to send, and so has room.
#include "life/balance/ship.h"

#include "base/wait.h"

#include <sched.h>

enum { PARCEL_BYTES = 128 << 10, DROP_BYTES = 1 << 20, DROP_ROWS = 8 };
enum { DOWN, UP };      // the ways that rows go
enum { SEND, RECEIVE }; // a thread has one of each under way

typedef struct {
    row_range rows;
    int way, from_rank, to_rank, tag;
} row_parcel;

// The same on all ranks.
static int64_t parcel_rows(const board_facts *facts, const row_partition *table)
{
    int64_t bytes = PARCEL_BYTES;
    for (int rank = 0; rank < table->ranks; rank++)
        bytes = min64(bytes, BOARD_PARCELS_BYTES / 2 / max64(1, partition_strips_in(table, rank)));
    return divide_up(bytes, (int64_t)facts->row_bytes);
}

size_t ship_buffer_bytes(const board_facts *facts, const row_partition *table)
{
    return 2 * parcel_rows(facts, table) * facts->row_bytes;
}

void ship_begin(band_shipment *shipment, const board_facts *facts, const row_partition *from,
                const row_partition *to)
{
    const int64_t growth = range_count(partition_band(to, facts->rank)) -
                           range_count(partition_band(from, facts->rank));
    const int64_t rows = parcel_rows(facts, to);
    *shipment = (band_shipment){facts, from, to, rows, max64(growth, 0) + 2 * rows};
}

// The first parcel of the rows that are still to go each way; its rows are empty if there are none.
// Sender and receiver cut it alike.
static row_parcel first_parcel(const band_shipment *shipment, const row_range waiting[2])
{
    const int way = range_count(waiting[DOWN]) ? DOWN : UP;
    if (!range_count(waiting[way])) return (row_parcel){0};
    const row_partition *from = shipment->from, *to = shipment->to;
    const int64_t row = way == DOWN ? waiting[DOWN].end - 1 : waiting[UP].first;
    const int64_t size = shipment->parcel_rows;
    const int source = partition_strip_of(from, row), target = partition_strip_of(to, row);
    const int from_rank = partition_rank_of(from, source), to_rank = partition_rank_of(to, target);
    return (row_parcel){
        range_overlap(range_overlap(partition_strip(from, source), partition_strip(to, target)),
                      (row_range){row - row % size, row - row % size + size}),
        way, from_rank, to_rank,
        // Going down the rows, one of the two grows with each new pair of threads.
        BOARD_MOVE_TAG + source - from->first_strip[from_rank] + target - to->first_strip[to_rank]};
}

static void tick_off(row_range waiting[2], row_parcel parcel)
{
    if (parcel.way == DOWN)
        waiting[DOWN].end = parcel.rows.first;
    else
        waiting[UP].first = parcel.rows.end;
}

typedef struct {
    band_shipment *shipment;
    life_strip *old, *new;
    row_range live; // of the old
    uint8_t *buffers[2];
    row_range leaving[2], coming[2]; // by their way
    row_range undropped[2];          // `leaving`, as it was when memory was last given back
    row_parcel parcels[2];
    MPI_Request requests[2];
} strip_port;

// In pieces large enough to free whole pages. Each covers the one before, for the pages and tiles
// that they share.
static void drop_sent_rows(strip_port *port, int way)
{
    const row_range left = port->leaving[way], before = port->undropped[way];
    const int64_t sent = range_count(before) - range_count(left);
    if (range_count(left) &&
        (sent < DROP_ROWS || sent * (int64_t)port->shipment->facts->row_bytes < DROP_BYTES))
        return;
    const int64_t again = max64(sent, TILE_SIDE);
    const row_range gone = way == DOWN ? (row_range){left.end, before.end + again}
                                       : (row_range){before.first - again, left.first};
    port->old->backend->drop_rows(port->old, range_overlap(gone, port->old->rows));
    port->undropped[way] = left;
}

static int parcel_bytes(const strip_port *port, row_parcel parcel)
{
    return (int)(range_count(parcel.rows) * port->shipment->facts->row_bytes);
}

static void start_send(strip_port *port)
{
    const row_parcel parcel = port->parcels[SEND] = first_parcel(port->shipment, port->leaving);
    if (!range_count(parcel.rows)) return;
    // Dead rows go as an empty message.
    const bool live = range_count(range_overlap(parcel.rows, port->live));
    if (live) port->old->backend->get_rows(port->old, parcel.rows, port->buffers[SEND]);
    wait_take_turn();
    MPI_Isend(port->buffers[SEND], live ? parcel_bytes(port, parcel) : 0, MPI_BYTE, parcel.to_rank,
              parcel.tag, port->shipment->facts->comm, &port->requests[SEND]);
    wait_end_turn();
    tick_off(port->leaving, parcel);
    drop_sent_rows(port, parcel.way);
}

static bool take_room(band_shipment *shipment, int64_t rows)
{
    int64_t room = atomic_load_explicit(&shipment->room, memory_order_relaxed);
    while (room >= rows)
        if (atomic_compare_exchange_weak_explicit(&shipment->room, &room, room - rows,
                                                  memory_order_relaxed, memory_order_relaxed))
            return true;
    return false;
}

static void start_receive(strip_port *port)
{
    const row_parcel parcel = port->parcels[RECEIVE] = first_parcel(port->shipment, port->coming);
    if (!range_count(parcel.rows) || !take_room(port->shipment, range_count(parcel.rows))) return;
    wait_take_turn();
    MPI_Irecv(port->buffers[RECEIVE], parcel_bytes(port, parcel), MPI_BYTE, parcel.from_rank,
              parcel.tag, port->shipment->facts->comm, &port->requests[RECEIVE]);
    wait_end_turn();
    tick_off(port->coming, parcel);
}

static bool has_rows(MPI_Status *status)
{
    int bytes;
    wait_take_turn();
    MPI_Get_count(status, MPI_BYTE, &bytes);
    wait_end_turn();
    return bytes > 0;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the port writes to it
void ship_rows(band_shipment *shipment, life_strip *old, life_strip *new, uint8_t *buffer)
{
    const board_facts *facts = shipment->facts;
    const row_range was = partition_band(shipment->from, facts->rank);
    const row_range will_be = partition_band(shipment->to, facts->rank);
    const row_range down = range_overlap(old->rows, (row_range){will_be.end, facts->rows});
    const row_range up = range_overlap(old->rows, (row_range){0, will_be.first});
    strip_port port = {
        shipment,
        old,
        new,
        old->backend->live_rows(old),
        .buffers = {buffer, buffer + shipment->parcel_rows * facts->row_bytes},
        .leaving = {down, up},
        .coming = {range_overlap(new->rows, (row_range){0, was.first}),
                   range_overlap(new->rows, (row_range){was.end, facts->rows})},
        .undropped = {down, up},
        .requests = {MPI_REQUEST_NULL, MPI_REQUEST_NULL},
    };
    for (MPI_Status status;;) {
        if (port.requests[SEND] == MPI_REQUEST_NULL) start_send(&port);
        if (port.requests[RECEIVE] == MPI_REQUEST_NULL) start_receive(&port);
        if (port.requests[SEND] == MPI_REQUEST_NULL && port.requests[RECEIVE] == MPI_REQUEST_NULL) {
            if (!range_count(port.parcels[RECEIVE].rows)) return;
            sched_yield(); // until another thread has made room
        } else if (wait_for_any(port.requests, 2, &status, facts->crowded) == SEND) {
            atomic_fetch_add_explicit(&shipment->room, range_count(port.parcels[SEND].rows),
                                      memory_order_relaxed);
        } else if (has_rows(&status)) {
            new->backend->set_rows(new, port.parcels[RECEIVE].rows, port.buffers[RECEIVE]);
        }
    }
}
