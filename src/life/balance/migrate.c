// A rank takes rows in only as fast as it gets rid of others, so it never holds much more than the
// larger of its two bands. That can't deadlock because parcels go in the order of memmove: those
// for a later rank from the bottom up, and then those for an earlier rank from the top down. The
// first that is still to go is then for a rank that has nothing left to send, and so has room.
#include "life/balance/migrate.h"

#include "base/mpi/wait.h"

#include <sched.h>

enum { PARCEL_BYTES = 128 << 10, DROP_BYTES = 1 << 20, DROP_ROWS = 8 };
enum { DOWN, UP };      // the ways that rows go
enum { SEND, RECEIVE }; // a thread has one of each under way

typedef struct {
    row_range rows;
    int way, from_rank, to_rank, tag;
} row_parcel;

// The most in a message, which is whole rows or live words. The same on all ranks.
static int64_t message_bytes(const board_facts *facts, const row_partition *table)
{
    int64_t bytes = PARCEL_BYTES;
    for (int rank = 0; rank < table->ranks; rank++)
        bytes = min64(bytes, BOARD_PARCELS_BYTES / 2 / max64(1, partition_strips_in(table, rank)));
    const int64_t unit = (int64_t)(facts->only_tiles ? sizeof(live_word) : facts->row_bytes);
    return unit * divide_up(bytes, unit);
}

size_t ship_buffer_bytes(const board_facts *facts, const row_partition *table)
{
    return 2 * message_bytes(facts, table) +
           (facts->only_tiles ? backend_plain_edge_bytes(facts->cols) : 0);
}

void ship_begin(band_shipment *shipment, const board_facts *facts, const row_partition *from,
                const row_partition *to)
{
    const int64_t growth = range_count(partition_band(to, facts->rank)) -
                           range_count(partition_band(from, facts->rank));
    const int64_t bytes = message_bytes(facts, to), rows = bytes / (int64_t)facts->row_bytes;
    if (facts->only_tiles) // where memory doesn't go by rows
        *shipment = (band_shipment){facts, from, to, bytes, facts->rows, INT64_MAX / 2};
    else
        *shipment = (band_shipment){facts, from, to, bytes, rows, max64(growth, 0) + 2 * rows};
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
    live_cursor cursor; // in the parcel that is being sent as live words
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

// These two fill the next message of a parcel, and return its bytes. Dead rows go as an empty one.

static int pack_rows(const strip_port *port, row_range rows)
{
    if (!range_count(range_overlap(rows, port->live))) return 0;
    port->old->backend->get_rows(port->old, rows, port->buffers[SEND]);
    return (int)(range_count(rows) * port->shipment->facts->row_bytes);
}

static int pack_words(strip_port *port)
{
    const int64_t room = port->shipment->message_bytes / (int64_t)sizeof(live_word);
    return (int)sizeof(live_word) * (int)live_read(port->old, port->shipment->facts->cols,
                                                   &port->cursor, (live_word *)port->buffers[SEND],
                                                   room);
}

// Live words go in as many messages as they need, of which the last isn't full.
static bool ends_parcel(const band_shipment *shipment, int bytes)
{
    return !shipment->facts->only_tiles || bytes < shipment->message_bytes;
}

static void start_send(strip_port *port)
{
    const band_shipment *shipment = port->shipment;
    const row_parcel parcel = first_parcel(shipment, port->leaving);
    if (!range_count(parcel.rows)) return;
    if (!range_equal(parcel.rows, port->parcels[SEND].rows))
        port->cursor = (live_cursor){parcel.rows,
                                     {0, shipment->facts->cols},
                                     port->buffers[RECEIVE] + shipment->message_bytes};
    port->parcels[SEND] = parcel;
    const int bytes = shipment->facts->only_tiles ? pack_words(port) : pack_rows(port, parcel.rows);
    wait_lock_mpi();
    MPI_Isend(port->buffers[SEND], bytes, MPI_BYTE, parcel.to_rank, parcel.tag,
              shipment->facts->comm, &port->requests[SEND]);
    wait_unlock_mpi();
    if (!ends_parcel(shipment, bytes)) return;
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
    wait_lock_mpi();
    MPI_Irecv(port->buffers[RECEIVE], (int)port->shipment->message_bytes, MPI_BYTE,
              parcel.from_rank, parcel.tag, port->shipment->facts->comm, &port->requests[RECEIVE]);
    wait_unlock_mpi();
}

static void unpack_words(life_strip *strip, const live_word *words, int64_t count)
{
    for (int64_t i = 0, col; i < count; i++)
        for (live_word word = words[i]; word.cells;) {
            const int length = live_take_run(&word, &col);
            strip->backend->set_cells(strip, word.row, col, length);
        }
}

static void finish_receive(strip_port *port, MPI_Status *status)
{
    int bytes;
    wait_lock_mpi();
    MPI_Get_count(status, MPI_BYTE, &bytes);
    wait_unlock_mpi();
    const row_parcel parcel = port->parcels[RECEIVE];
    if (port->shipment->facts->only_tiles)
        unpack_words(port->new, (live_word *)port->buffers[RECEIVE],
                     bytes / (int)sizeof(live_word));
    else if (bytes)
        port->new->backend->set_rows(port->new, parcel.rows, port->buffers[RECEIVE]);
    if (ends_parcel(port->shipment, bytes)) tick_off(port->coming, parcel);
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
        .buffers = {buffer, buffer + shipment->message_bytes},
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
        } else if (wait_for_any(port.requests, 2, &status, facts->oversubscribed) == SEND) {
            atomic_fetch_add_explicit(&shipment->room, range_count(port.parcels[SEND].rows),
                                      memory_order_relaxed);
        } else {
            finish_receive(&port, &status);
        }
    }
}
