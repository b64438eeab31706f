// A rank takes rows in only as fast as it gets rid of others, so it never holds much more than the
// larger of its two bands. That can't deadlock because batches go in the order of memmove: those
// for a later rank from the bottom up, and then those for an earlier rank from the top down. The
// first batch that is still to go is then always for a rank that has sent all its own rows, and so
// has room for it.
#include "life/balance/migrate.h"

#include "base/mpi/wait.h"

#include <sched.h>

enum { BATCH_BYTES = 128 << 10, DROP_BYTES = 1 << 20, DROP_ROWS = 8 };
enum { DOWN, UP };      // the ways that rows go
enum { SEND, RECEIVE }; // a thread has one of each under way

typedef struct {
    row_range rows;
    int way, from_rank, to_rank, tag;
} row_batch;

// The size of a full message, in whole rows or live words. It is the same on all ranks.
static int64_t message_bytes(const board_plan *plan, const row_partition *table)
{
    int64_t bytes = BATCH_BYTES;
    for (int rank = 0; rank < table->ranks; rank++)
        bytes = min64(bytes, PLAN_MIGRATION_BYTES / 2 / max64(1, partition_strips_in(table, rank)));
    const int64_t unit = (int64_t)(plan->sparse_only ? sizeof(live_word) : plan->row_bytes);
    return unit * divide_up(bytes, unit);
}

size_t migrate_buffer_bytes(const board_plan *plan, const row_partition *table)
{
    return 2 * message_bytes(plan, table) + (plan->sparse_only ? edge_plain_bytes(plan->cols) : 0);
}

void migrate_begin(band_migration *migration, const life_board *board, const row_partition *from,
                   const row_partition *to)
{
    const board_plan *plan = board_get_plan(board);
    const int64_t growth =
        range_count(partition_band(to, plan->rank)) - range_count(partition_band(from, plan->rank));
    const int64_t bytes = message_bytes(plan, to), rows = bytes / (int64_t)plan->row_bytes;
    *migration = (band_migration){plan, board_comm(board),          from, to, bytes,
                                  rows, max64(growth, 0) + 2 * rows};
    if (plan->sparse_only) migration->batch_rows = plan->rows, migration->room = INT64_MAX / 2;
}

// The first batch of the rows that are still to go each way; its rows are empty if there are none.
// Sender and receiver cut it alike.
static row_batch first_batch(const band_migration *migration, const row_range waiting[2])
{
    const int way = range_count(waiting[DOWN]) ? DOWN : UP;
    if (!range_count(waiting[way])) return (row_batch){0};
    const row_partition *from = migration->from, *to = migration->to;
    const int64_t row = way == DOWN ? waiting[DOWN].end - 1 : waiting[UP].first;
    const int64_t size = migration->batch_rows;
    const int source = partition_strip_of(from, row), target = partition_strip_of(to, row);
    const int from_rank = partition_rank_of(from, source), to_rank = partition_rank_of(to, target);
    return (row_batch){
        range_overlap(range_overlap(partition_strip(from, source), partition_strip(to, target)),
                      (row_range){row - row % size, row - row % size + size}),
        way, from_rank, to_rank,
        // The tag is unique to the pair of threads: going down the rows, one of their two numbers
        // grows with each new pair.
        BOARD_MOVE_TAG + source - from->first_strip[from_rank] + target - to->first_strip[to_rank]};
}

static void mark_done(row_range waiting[2], row_batch batch)
{
    if (batch.way == DOWN)
        waiting[DOWN].end = batch.rows.first;
    else
        waiting[UP].first = batch.rows.end;
}

typedef struct {
    band_migration *migration;
    life_strip *old, *new;
    uint8_t *buffers[2];
    row_range leaving[2], coming[2]; // by their way
    row_range undropped[2];          // `leaving`, as it was when memory was last given back
    row_batch batches[2];
    MPI_Request requests[2];
    live_cursor cursor; // in the batch that is being sent as live words
} strip_migration;

// Gives back the memory of sent rows, in pieces large enough to free whole pages. Each piece
// overlaps the one before, for the pages and tiles that they share.
static void drop_sent_rows(strip_migration *own, int way)
{
    const row_range left = own->leaving[way], before = own->undropped[way];
    const int64_t sent = range_count(before) - range_count(left);
    if (range_count(left) &&
        (sent < DROP_ROWS || sent * (int64_t)own->migration->plan->row_bytes < DROP_BYTES))
        return;
    const int64_t again = max64(sent, BACKEND_DROP_ROWS);
    const row_range gone = way == DOWN ? (row_range){left.end, before.end + again}
                                       : (row_range){before.first - again, left.first};
    own->old->backend->drop_rows(own->old, range_overlap(gone, own->old->rows));
    own->undropped[way] = left;
}

// These two fill the next message of a batch, and return its bytes. Dead rows go as an empty one.

static int pack_rows(const strip_migration *own, row_range rows)
{
    if (!range_count(own->old->backend->live_rows(own->old, rows))) return 0;
    own->old->backend->get_rows(own->old, rows, own->buffers[SEND]);
    return (int)(range_count(rows) * own->migration->plan->row_bytes);
}

static int pack_words(strip_migration *own)
{
    const int64_t room = own->migration->message_bytes / (int64_t)sizeof(live_word);
    return (int)sizeof(live_word) *
           (int)live_read(own->old, &own->cursor, (live_word *)own->buffers[SEND], room);
}

// Live words go in as many messages as they need, of which the last isn't full.
static bool ends_batch(const band_migration *migration, int bytes)
{
    return !migration->plan->sparse_only || bytes < migration->message_bytes;
}

static void start_send(strip_migration *own)
{
    const band_migration *migration = own->migration;
    const row_batch batch = first_batch(migration, own->leaving);
    if (!range_count(batch.rows)) return;
    if (!range_equal(batch.rows, own->batches[SEND].rows))
        own->cursor = (live_cursor){batch.rows,
                                    {0, migration->plan->cols},
                                    own->buffers[RECEIVE] + migration->message_bytes};
    own->batches[SEND] = batch;
    const int bytes = migration->plan->sparse_only ? pack_words(own) : pack_rows(own, batch.rows);
    wait_lock_mpi();
    MPI_Isend(own->buffers[SEND], bytes, MPI_BYTE, batch.to_rank, batch.tag, migration->comm,
              &own->requests[SEND]);
    wait_unlock_mpi();
    if (!ends_batch(migration, bytes)) return;
    mark_done(own->leaving, batch);
    drop_sent_rows(own, batch.way);
}

static bool take_room(band_migration *migration, int64_t rows)
{
    int64_t room = atomic_load_explicit(&migration->room, memory_order_relaxed);
    while (room >= rows)
        if (atomic_compare_exchange_weak_explicit(&migration->room, &room, room - rows,
                                                  memory_order_relaxed, memory_order_relaxed))
            return true;
    return false;
}

static void start_receive(strip_migration *own)
{
    const row_batch batch = own->batches[RECEIVE] = first_batch(own->migration, own->coming);
    if (!range_count(batch.rows) || !take_room(own->migration, range_count(batch.rows))) return;
    wait_lock_mpi();
    MPI_Irecv(own->buffers[RECEIVE], (int)own->migration->message_bytes, MPI_BYTE, batch.from_rank,
              batch.tag, own->migration->comm, &own->requests[RECEIVE]);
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

static void finish_receive(strip_migration *own, MPI_Status *status)
{
    int bytes;
    wait_lock_mpi();
    MPI_Get_count(status, MPI_BYTE, &bytes);
    wait_unlock_mpi();
    const row_batch batch = own->batches[RECEIVE];
    if (own->migration->plan->sparse_only)
        unpack_words(own->new, (live_word *)own->buffers[RECEIVE], bytes / (int)sizeof(live_word));
    else if (bytes)
        own->new->backend->set_rows(own->new, batch.rows, own->buffers[RECEIVE]);
    if (ends_batch(own->migration, bytes)) mark_done(own->coming, batch);
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is written through a copy of the pointer
void migrate_rows(band_migration *migration, life_strip *old, life_strip *new, uint8_t *buffer)
{
    const board_plan *plan = migration->plan;
    const row_range was = partition_band(migration->from, plan->rank);
    const row_range will_be = partition_band(migration->to, plan->rank);
    const row_range down = range_overlap(old->rows, (row_range){will_be.end, plan->rows});
    const row_range up = range_overlap(old->rows, (row_range){0, will_be.first});
    strip_migration own = {
        migration,
        old,
        new,
        .buffers = {buffer, buffer + migration->message_bytes},
        .leaving = {down, up},
        .coming = {range_overlap(new->rows, (row_range){0, was.first}),
                   range_overlap(new->rows, (row_range){was.end, plan->rows})},
        .undropped = {down, up},
        .requests = {MPI_REQUEST_NULL, MPI_REQUEST_NULL},
    };
    for (MPI_Status status;;) {
        if (own.requests[SEND] == MPI_REQUEST_NULL) start_send(&own);
        if (own.requests[RECEIVE] == MPI_REQUEST_NULL) start_receive(&own);
        if (own.requests[SEND] == MPI_REQUEST_NULL && own.requests[RECEIVE] == MPI_REQUEST_NULL) {
            if (!range_count(own.batches[RECEIVE].rows)) return;
            sched_yield(); // until another thread has made room
        } else if (wait_for_any(own.requests, 2, &status, plan->oversubscribed) == SEND) {
            atomic_fetch_add_explicit(&migration->room, range_count(own.batches[SEND].rows),
                                      memory_order_relaxed);
        } else {
            finish_receive(&own, &status);
        }
    }
}
